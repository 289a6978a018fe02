"""Bars against evidence. Pure: nothing here starts a process or reads a file."""
