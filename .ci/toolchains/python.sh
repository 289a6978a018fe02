#!/usr/bin/env bash
# Environments that stand in for users' projects, for the tests of the python runner.
set -euo pipefail

home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}

# environment NAME PYTHON-VERSION PACKAGE...
environment() {
  local folder=$home/python-$1 version=$2 python
  shift 2
  [ "$(cat "$folder/.packages" 2>/dev/null)" = "$version $*" ] && return
  python=$(ls -d "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python 2>/dev/null | tail -n 1) || true
  if [ -z "$python" ]; then
    python=$home/cpython-$version/bin/python
    [ -x "$python" ] || micromamba create -q -y -p "$home/cpython-$version" -c conda-forge "python=$version"
  fi
  "$python" -m venv --clear "$folder"
  "$folder/bin/python" -m pip install -q --disable-pip-version-check "$@"
  # pytest rewrites its plugins at every start, unless their bytecode is there.
  if [ -x "$folder/bin/pytest" ]; then
    (cd "$folder" && env -u PYTHONDONTWRITEBYTECODE bin/pytest --help >/dev/null)
  fi
  echo "$version $*" > "$folder/.packages"
}

environment old 3.8 pytest==6.2.5
environment new 3.13 pytest==9.2.0
environment plugins 3.12 pytest==8.4.2 pytest-xdist==3.8.0 pytest-cov==7.0.0 \
  pytest-rerunfailures==16.1 pytest-asyncio==1.2.0 django==5.2.7
environment managers 3.12 poetry==2.5.3 hatch==1.18.2
