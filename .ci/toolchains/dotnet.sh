#!/usr/bin/env bash
# The .NET SDK, for the tests of the dotnet runner.
set -euo pipefail

home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
sdk_version=10.0.401
mkdir -p "$home/bin"

sdk=$home/dotnet-sdk-$sdk_version
if [ ! -x "$sdk/lib/dotnet/dotnet" ]; then
  micromamba create -q -y -p "$sdk" -c conda-forge "dotnet-sdk=$sdk_version"
fi
ln -sf "$sdk/lib/dotnet/dotnet" "$home/bin/dotnet"
