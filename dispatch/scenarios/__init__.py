"""Edits to a snapshot: objects in, objects out."""
