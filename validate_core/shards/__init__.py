"""One run across several machines: the split, each shard's record, and their joining."""
