"""The smallest changes that admit a waiting workload: remedies propose, and re-runs decide."""
