name: validate
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: write
jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Install your project's dependencies here.
      - uses: OWNER/validate@main
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: validate
          path: .validate/report.*
          include-hidden-files: true
