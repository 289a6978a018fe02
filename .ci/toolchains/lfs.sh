#!/usr/bin/env bash
# Git's large-file storage, for the tests of scratch copies.
set -euo pipefail

command -v git-lfs >/dev/null && exit
apt-get update -qq
apt-get install -y -qq git-lfs
