"""The cache folder, and the parts of the environment that a cached result depends on."""
