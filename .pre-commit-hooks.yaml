- id: validate
  name: validate
  description: Runs the project's checks on the change, and holds them to its bars.
  entry: validate run --no-stamp
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
