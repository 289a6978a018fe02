"""Guard rules."""
