#!/usr/bin/env bash
# Debian's Chromium, and axe-core to judge the pages that it shows.
set -euo pipefail
home="${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}/browser"
axe_version=4.14.1

if ! command -v chromium >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get -o DPkg::Lock::Timeout=600 update -qq
  apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends chromium fonts-dejavu-core
fi

if ! grep -qs "\"version\": \"$axe_version\"" "$home/node_modules/axe-core/package.json"; then
  mkdir -p "$home"
  npm install --prefix "$home" --no-package-lock --no-audit --no-fund --save-exact "axe-core@$axe_version"
fi
