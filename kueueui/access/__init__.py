"""Sign-in, tokens, roles and the audit log."""
