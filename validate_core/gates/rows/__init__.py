"""What a row's commands, tools, suites and folders are in the project at hand."""
