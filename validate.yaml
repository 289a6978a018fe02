# The examples and fixtures in this repository are not projects of ours, so nothing is detected.
detect: false
checks:
  - check_id: suite
    class: tests
    command: .ci/suite {out}
    reports: ["{out}/junit.xml", "{out}/coverage.xml"]
  - check_id: ruff
    runner: lint
  - check_id: semgrep
    runner: lint
    class: scan
  - check_id: mypy
    runner: python
    class: lint
  - check_id: format
    command: ruff format --check --no-cache .
  - check_id: layers
    command: lint-imports --no-cache
  - check_id: unreached
    command: python .ci/unreached.py
