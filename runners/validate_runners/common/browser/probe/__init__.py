"""The process that drives the browser. It reads `request.json` and writes `report.json`."""
