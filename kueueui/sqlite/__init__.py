"""Django's SQLite backend, which here also makes its own file."""
