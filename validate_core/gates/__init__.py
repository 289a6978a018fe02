"""Binds and evaluates bars. Pure: nothing here starts a process or reads a file."""
