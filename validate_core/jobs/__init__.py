"""What a runner works with while it runs one check."""
