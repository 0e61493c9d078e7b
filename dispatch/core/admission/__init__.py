"""One cluster's Kueue."""
