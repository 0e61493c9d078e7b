"""The engine. It imports no Django, reads no clock and does no I/O: the same input gives the same output."""
