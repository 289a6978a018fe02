#!/usr/bin/env bash
# sqlfluff and a PostgreSQL server, for the tests of the sql runner.
set -euo pipefail

home=${TEST_TOOLCHAINS:-$HOME/.cache/validate-toolchains}
sqlfluff_version=4.5.0
postgres_version=15
mkdir -p "$home/bin"

sqlfluff=$home/sqlfluff-$sqlfluff_version
if [ ! -x "$sqlfluff/bin/sqlfluff" ]; then
  python3 -m venv "$sqlfluff"
  "$sqlfluff/bin/pip" install -q "sqlfluff==$sqlfluff_version"
fi
ln -sf "$sqlfluff/bin/sqlfluff" "$home/bin/sqlfluff"

if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get -o DPkg::Lock::Timeout=600 update -qq
  apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "postgresql-$postgres_version"
fi
