"""Who must go so that a workload can be admitted."""
