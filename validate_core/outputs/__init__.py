"""Output folders: which files in them are ours, and keeping those from the project's tools."""
