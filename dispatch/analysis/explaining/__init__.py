"""Why things stand as they do, in words, from a run's stored tables."""
