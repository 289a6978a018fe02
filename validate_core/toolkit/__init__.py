"""What every runner and plugin needs, written once. It names no tool and no language."""
