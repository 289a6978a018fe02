"""The run stage: checks in, result records out."""
