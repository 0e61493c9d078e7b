"""Why things stand as they do, in words."""
