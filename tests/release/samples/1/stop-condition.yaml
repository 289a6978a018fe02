schema_version: 1
run_id: b99a80b0-f3ae-4a3b-91c5-7bce82188f3a
epic_id: split-evenly
round: 1
status: COMPLETED
exit_reason: null
holds: true
conditions:
  results/summary.json: true
  findings.yaml: true
  verdict.json: true
  stamped: true
  self-check: true
