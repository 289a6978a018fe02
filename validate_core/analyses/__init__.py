"""The analyses stage: result records in, more evidence out."""
