files_modified:
  - tally.py
  - tests/test_split.py
