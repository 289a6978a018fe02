schema_version: 1
checks:
- check_id: size
  runner: command
  class: build
  command: echo "size=2 kB" >>"$VALIDATE_MEASURES"
  reports: []
  cwd: .
  inputs:
  - cases/**
  needs: []
  gates: []
  timeout: 60
  retries: 0
  tool_bins:
  - sh
  install: 'false'
  options: {}
  tool: sh
  reason: declared at validate.yaml:9
  declared_at: validate.yaml:9
  provides: []
  locks: []
  folders: []
  surface_check: null
- check_id: unit
  runner: command
  class: tests
  command: sh suite {out}/junit.xml
  reports:
  - '{out}/junit.xml'
  cwd: .
  inputs: []
  needs:
  - size
  gates: []
  timeout: 1800
  retries: 0
  tool_bins: []
  install: null
  options: {}
  tool: command
  reason: declared at validate.yaml:18
  declared_at: validate.yaml:18
  provides:
  - tests_total
  - tests_passed
  - tests_failed
  - tests_skipped
  - tests_flaky
  locks: []
  folders: []
  surface_check: null
bars:
- bar:
    id: suite
    kind: gate
    title: Suite
    text: at least 1 test passes
    location: quality.md:5
    how: '`tests_passed`'
    baseline: ''
    card: null
  rule: 3
  explanation: tests_passed ≥ 1, from unit
  checks:
  - unit
  tests: []
  measures:
  - tests_passed
  thresholds:
  - operator: '>='
    number: 1.0
    unit: ''
    measure: tests_passed
  answering: []
  names:
  - tests_passed
  providers:
    tests_passed:
    - unit
  unreported: []
- bar:
    id: design
    kind: gate
    title: Design
    text: approved
    location: quality.md:6
    how: Manual review
    baseline: ''
    card: null
  rule: 5
  explanation: 'manual: it waits for `validate accept`'
  checks: []
  tests: []
  measures: []
  thresholds: []
  answering: []
  names: []
  providers: {}
  unreported: []
- bar:
    id: size
    kind: metric
    title: Size
    text: under 2.5 kB
    location: measure.md:5
    how: '`size`'
    baseline: 3 kB
    card: null
  rule: 1
  explanation: check `size` must pass; the value reported must be < 2.5 kB
  checks:
  - size
  tests: []
  measures: []
  thresholds:
  - operator: <
    number: 2.5
    unit: kB
    measure: null
  answering:
  - size
  names: []
  providers: {}
  unreported:
  - size
notes: []
left_out: []
findings: []
wanted:
- tests_passed
projects: []
