#!/usr/bin/env bash
# Git's large-file storage, for the tests of scratch copies.
set -euo pipefail

if ! command -v git-lfs >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get -o DPkg::Lock::Timeout=600 update -qq
  apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends git-lfs
fi
