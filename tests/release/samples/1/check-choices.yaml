schema_version: 1
validate:
  choices:
  - aspect: build
    value: sh
    check_id: size
    grounds:
    - source_type: declared
      source: validate.yaml:9
  - aspect: tests
    value: command
    check_id: unit
    grounds:
    - source_type: declared
      source: validate.yaml:18
