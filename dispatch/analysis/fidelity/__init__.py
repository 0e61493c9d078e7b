"""How far a run's answer can be trusted to be Kueue's."""
