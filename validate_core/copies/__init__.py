"""Scratch copies of the base or of the work tree, in which nothing of the user's is changed."""
