""".NET solutions and projects."""
