#!/usr/bin/env bash
# One node_modules that the test repositories of the node runner link to, with pnpm and yarn.
set -euo pipefail

toolchains=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
home=$toolchains/node
packages=(
  vitest@4.1.12 @vitest/coverage-v8@4.1.12 jest@30.5.2 mocha@12.0.3 ava@6.4.1 c8@10.1.3
  cross-env@7.0.3 eslint@10.17.0 typescript@7.1.2 pnpm@10.18.0 yarn@1.22.22
)

if [ "$(cat "$home/installed" 2>/dev/null)" != "${packages[*]}" ]; then
  mkdir -p "$home"
  npm install --prefix "$home" --no-package-lock --no-audit --no-fund --save-exact "${packages[@]}"
  echo "${packages[*]}" >"$home/installed"
fi
mkdir -p "$toolchains/bin"
ln -sf "$home/node_modules/.bin/pnpm" "$home/node_modules/.bin/yarn" "$toolchains/bin/"
