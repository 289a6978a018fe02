plan:
  pieces:
    - id: split
      status: done
