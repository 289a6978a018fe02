schema_version: 1
base: main
quality: quality.md
measure: measure.md
detect: false
guard: standard
regression: whole
checks:
  - check_id: size
    runner: command
    class: build
    command: echo "size=2 kB" >>"$VALIDATE_MEASURES"
    cwd: .
    inputs: ["cases/**"]
    timeout: 60
    tool_bins: [sh]
    install: "false"
  - check_id: unit
    class: tests
    command: sh suite {out}/junit.xml
    reports: ["{out}/junit.xml"]
    needs: [size]
    retries: 0
