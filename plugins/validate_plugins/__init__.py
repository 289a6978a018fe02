"""The plugins that ship with validate. Each uses only the public API."""
