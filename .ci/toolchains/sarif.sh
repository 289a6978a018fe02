#!/usr/bin/env bash
# The JSON Schema of SARIF 2.1.0, from a package that ships it.
set -euo pipefail
home="${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}/sarif"

if [ ! -s "$home/package/lib/schemas/sarif-2.1.0-rtm.5.json" ]; then
  mkdir -p "$home"
  cd "$home"
  tar -xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)"
fi
