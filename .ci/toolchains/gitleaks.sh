#!/usr/bin/env bash
# gitleaks, built from its makers' module, as neither Debian 12 nor conda-forge has it.
set -euo pipefail

home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
version=8.30.1
export PATH=$PATH:$home/bin

if [ ! -x "$home/gitleaks-$version/gitleaks" ]; then
  GOBIN=$home/gitleaks-$version go install "github.com/zricethezav/gitleaks/v8@v$version"
fi
mkdir -p "$home/tools/bin"
ln -sf "$home/gitleaks-$version/gitleaks" "$home/tools/bin/gitleaks"
