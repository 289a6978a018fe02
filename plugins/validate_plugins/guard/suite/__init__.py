"""Reading what a change does to the tests. Nothing here runs any of the project's code."""
