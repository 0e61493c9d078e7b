"""What runs and snapshots mean: metrics, differences, findings and advice."""
