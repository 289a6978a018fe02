#!/usr/bin/env bash
# The packages of the Vite app on which the frontend runner is tested. browser.sh brings Chromium.
set -euo pipefail
home="${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}/frontend"
packages=(vite@8.4.5 @playwright/test@1.66.1 axe-core@4.14.1 lighthouse@12.8.2 @lhci/cli@0.15.1)

if [ "$(cat "$home/installed" 2>/dev/null)" != "${packages[*]}" ]; then
  mkdir -p "$home"
  npm install --prefix "$home" --no-package-lock --no-audit --no-fund --save-exact "${packages[@]}"
  echo "${packages[*]}" >"$home/installed"
fi
