"""Opening the pages of a served product in Chromium."""
