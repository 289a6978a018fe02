"""Epic mode: one validation round on a garura epic."""
