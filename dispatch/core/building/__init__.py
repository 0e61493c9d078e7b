"""From typed objects to the engine's own types."""
