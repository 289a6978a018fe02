"""What a check depends on besides the tree, for the cache and for `status`."""
