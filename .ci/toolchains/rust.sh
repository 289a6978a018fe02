#!/usr/bin/env bash
# Rust with Clippy, and the LLVM tools that read its coverage profiles.
set -euo pipefail
home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
export PATH=$PATH:$home/bin
mkdir -p "$home/bin"

if ! cargo clippy --version; then
  micromamba create -q -y -p "$home/rust" -c conda-forge rust
  ln -sf "$home"/rust/bin/{cargo,cargo-clippy,clippy-driver,rustc,rustdoc} "$home/bin/"
fi

version=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
if ! command -v "llvm-cov-$version" >/dev/null; then
  micromamba create -q -y -p "$home/llvm-$version" -c conda-forge "llvm-tools=$version"
  ln -sf "$home/llvm-$version/bin"/llvm-{cov,profdata}-"$version" "$home/bin/"
fi
