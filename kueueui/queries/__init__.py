"""What pages and the API both read, narrowed by a request."""
