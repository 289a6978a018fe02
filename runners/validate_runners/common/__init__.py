"""Libraries that several runners share. They import no runner."""
