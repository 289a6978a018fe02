"""A small client for comments on GitHub and GitLab: `locate.find_forge` gives a `Forge`."""
