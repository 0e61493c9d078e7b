"""Jobs as people write them, and the Workloads that Kueue would make of them."""
