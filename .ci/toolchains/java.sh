#!/usr/bin/env bash
# Maven and Gradle, for the tests of the java runner.
set -euo pipefail

home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
gradle_version=9.3.1
mkdir -p "$home/bin"

if ! command -v mvn >/dev/null || ! command -v javac >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get -o DPkg::Lock::Timeout=600 update -qq
  apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends maven openjdk-17-jdk-headless
fi

# Without its dependencies: it runs on the machine's JDK, as Maven does.
gradle=$home/gradle-$gradle_version
if [ ! -x "$gradle/bin/gradle" ]; then
  micromamba create -q -y --no-deps -p "$gradle" -c conda-forge "gradle=$gradle_version"
fi
ln -sf "$gradle/bin/gradle" "$home/bin/gradle"
