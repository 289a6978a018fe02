#!/usr/bin/env bash
# osv-scanner, ShellCheck and pyright, for the tests of the lint runner and the type checks.
set -euo pipefail

home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
osv_version=2.2.2
shellcheck_version=0.10.0
pyright_version=1.1.405
mkdir -p "$home/bin"

osv=$home/osv-scanner-$osv_version
if [ ! -x "$osv/bin/osv-scanner" ]; then
  micromamba create -q -y -p "$osv" -c conda-forge "osv-scanner=$osv_version"
fi
ln -sf "$osv/bin/osv-scanner" "$home/bin/osv-scanner"

shellcheck=$home/shellcheck-$shellcheck_version
if [ ! -x "$shellcheck/bin/shellcheck" ]; then
  micromamba create -q -y -p "$shellcheck" -c conda-forge "shellcheck=$shellcheck_version"
fi
ln -sf "$shellcheck/bin/shellcheck" "$home/bin/shellcheck"

pyright=$home/pyright-$pyright_version
if [ ! -x "$pyright/node_modules/.bin/pyright" ]; then
  npm install --silent --no-audit --no-fund --no-package-lock --prefix "$pyright" "pyright@$pyright_version"
fi
ln -sf "$pyright/node_modules/.bin/pyright" "$home/bin/pyright"
