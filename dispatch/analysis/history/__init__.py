"""Snapshots of one cluster, taken together."""
