"""The data folder, its backups, and deleting what has grown old."""
