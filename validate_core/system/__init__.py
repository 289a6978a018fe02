"""One home for each dealing with the operating system."""
