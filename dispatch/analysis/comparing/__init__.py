"""Runs side by side: what differs, for whom, whether chance could explain it, and the verdict."""

UNCHANGED = "As it is"
