#!/usr/bin/env bash
# Go, and the build cache that its tests share, with the standard library already compiled.
set -euo pipefail
home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
export PATH=$PATH:$home/bin GOCACHE=$home/go-cache

if ! command -v go >/dev/null; then
  micromamba create -q -y -p "$home/go" -c conda-forge go-nocgo=1.26
  mkdir -p "$home/bin"
  ln -sf "$home/go/bin/go" "$home/bin/go"
fi

module=$(mktemp -d)
trap 'rm -rf "$module"' EXIT
cd "$module"
printf 'module warm\n\ngo 1.22\n' >go.mod
printf 'package warm\n\nfunc One() int { return 1 }\n' >warm.go
printf 'package warm\n\nimport "testing"\n\nfunc TestOne(t *testing.T) { One() }\n' >warm_test.go
go test -cover ./...
go vet -json ./...
