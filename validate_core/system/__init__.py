"""Processes, signals, standard streams, threads and state files."""
