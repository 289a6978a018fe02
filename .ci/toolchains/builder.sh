#!/usr/bin/env bash
# ripgrep, which most domain profiles search with.
set -euo pipefail

home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
ripgrep_version=14.1.1
mkdir -p "$home/bin"

ripgrep=$home/ripgrep-$ripgrep_version
if [ ! -x "$ripgrep/bin/rg" ]; then
  micromamba create -q -y -p "$ripgrep" -c conda-forge "ripgrep=$ripgrep_version"
fi
ln -sf "$ripgrep/bin/rg" "$home/bin/rg"
