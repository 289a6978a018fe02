"""What the runners of compiled, many-module builds share."""
