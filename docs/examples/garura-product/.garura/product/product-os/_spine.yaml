# Tally: splitting bills between friends.
profile:
  nfr:
    testability:
      level: standard
      gate: coverage at or above 80%
    privacy:
      level: basic
      gate: no names or amounts leave the device

slices:
  - id: bills
    record: money/slices/bills.yaml

epics:
  - id: split-evenly
    slug: split-evenly
    slice_ref: money/bills
    status: in_delivery  # set by the implement step
    surface_type: library
    surface_verified: false
    issue_ref: "#512"
    doc: money/slices/bills/epics/split-evenly.md
    metadata:
      version: 2

  - id: split-by-share
    slug: split-by-share
    slice_ref: money/bills
    status: ready
    surface_type: library
