#!/usr/bin/env bash
# Programs that the tests of scratch copies and of the cache start.
set -euo pipefail

if ! command -v git-lfs >/dev/null || ! command -v file >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get -o DPkg::Lock::Timeout=600 update -qq
  apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends git-lfs file
fi
