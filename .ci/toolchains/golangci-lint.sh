#!/usr/bin/env bash
# Both versions of golangci-lint. They use the Go that is on the PATH.
set -euo pipefail
home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}

for version in 1.64.8 2.12.2; do
  prefix=$home/golangci-lint-${version%%.*}
  if [ ! -x "$prefix/bin/golangci-lint" ]; then
    micromamba create -q -y --no-deps -p "$prefix" -c conda-forge "golangci-lint=$version"
  fi
done
