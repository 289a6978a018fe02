"""The runners that ship with validate. Each is a plugin on the public API."""
