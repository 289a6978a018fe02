"""The engine that plans, runs and reads a tool from its definition. Start at `adapter`."""
