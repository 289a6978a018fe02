"""The guard: rules that stop gamed work."""
