"""Starting the product on loopback, calling it and stopping it."""

#: Held by every check that serves the product, as two of them may want one port.
SERVING_LOCK = "serving"
