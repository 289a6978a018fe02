"""Running the base's tests against the new code, and deciding on what that shows."""
