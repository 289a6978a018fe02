"""The process that drives the browser. It reads `order.json` and writes `tour.json`."""
