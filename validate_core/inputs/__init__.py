"""Reading what people type and tools write, with errors that name the line."""
