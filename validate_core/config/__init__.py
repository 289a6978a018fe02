"""The project's settings for validate."""
