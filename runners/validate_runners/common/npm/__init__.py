"""Node packages: manifests, workspaces, what they import and what is installed for them."""
