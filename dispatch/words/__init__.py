"""Amounts, durations and tables as people read them. Everything that writes for people shares these."""
