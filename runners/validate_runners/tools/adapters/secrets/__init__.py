"""The scan for secrets, which needs no settings and no network, and the tools that do the same."""
