"""A change read as statements, to tell new code from what was moved, typed or commented."""
