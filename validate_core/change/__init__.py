"""The scope stage: the repository, its content, and what differs from the base."""
