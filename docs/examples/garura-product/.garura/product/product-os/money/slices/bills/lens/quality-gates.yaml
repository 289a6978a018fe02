content:
  gates:
    - id: portability
      dimension: Portability
      owner: machine
      requires:
        tool: python3
        tool_bins: [python3]
      command: python3 -B -S -c "import tally"
      timeout: 60
    - id: wording
      dimension: Wording
      owner: human
      review: Split a bill between no people, and read the error.
