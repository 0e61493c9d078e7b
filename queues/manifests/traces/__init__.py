"""A job trace in CSV, as Workloads for the queues that it is read with."""
