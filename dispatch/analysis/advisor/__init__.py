"""What should I change? A local search over configurations, led by where work waited in the last run."""
