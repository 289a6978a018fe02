#!/usr/bin/env bash
# The tools that run only for a bar: Stryker, mutmut, commitlint, Trivy and PMD.
set -euo pipefail

toolchains=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
home=$toolchains/on-request
from_npm=(@stryker-mutator/core@9.2.0 @commitlint/cli@19.8.1)
from_pypi=(mutmut==3.10.0)
from_conda=(trivy=0.70.0 pmd=7.19.0)
wanted="${from_npm[*]} ${from_pypi[*]} ${from_conda[*]}"
[ "$(cat "$home/installed" 2>/dev/null)" != "$wanted" ] || exit 0

rm -rf "$home"
mkdir -p "$home/node"
npm install --silent --prefix "$home/node" --no-package-lock --no-audit --no-fund "${from_npm[@]}"
python3 -m venv "$home/python"
"$home/python/bin/pip" install --quiet "${from_pypi[@]}"
# Without their dependencies: PMD runs on the machine's JDK.
micromamba create -q -y --no-deps -p "$home/conda" -c conda-forge "${from_conda[@]}"
echo "$wanted" >"$home/installed"
