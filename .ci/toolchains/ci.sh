#!/usr/bin/env bash
# actionlint and pre-commit, for the tests of the action and the hook.
set -euo pipefail
home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
mkdir -p "$home/bin"

if [ ! -x "$home/actionlint/bin/actionlint" ]; then
  micromamba create -q -y -p "$home/actionlint" -c conda-forge actionlint
fi
ln -sf "$home/actionlint/bin/actionlint" "$home/bin/actionlint"

if [ ! -x "$home/pre-commit/bin/pre-commit" ]; then
  python3 -m venv "$home/pre-commit"
  "$home/pre-commit/bin/pip" install --quiet 'pre-commit>=4,<5'
fi
ln -sf "$home/pre-commit/bin/pre-commit" "$home/bin/pre-commit"
