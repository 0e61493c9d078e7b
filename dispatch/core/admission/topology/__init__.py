"""Topology-aware scheduling: whether, and where, pods fit on Nodes."""
