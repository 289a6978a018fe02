"""Each module reads one kind of file into tasks."""
