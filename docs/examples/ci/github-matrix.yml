name: validate
on:
  pull_request:
  merge_group:
permissions:
  contents: read
  pull-requests: write
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # Install your project's dependencies here.
      - uses: OWNER/validate@main
        with:
          # Commit a copy of a run's durations.json under this name to balance the shards.
          args: --shard ${{ matrix.shard }}/4 --out shard --durations .github/durations.json
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard
  validate:
    needs: shard
    # A skipped job would count as passed; this one fails if a shard is missing.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Install your project's dependencies here too.
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: OWNER/validate@main
        with:
          command: merge
          args: shards/shard-1 shards/shard-2 shards/shard-3 shards/shard-4
