#!/usr/bin/env bash
# Breaks a copy of the shop example, then fixes it. Needs validate and pytest on the PATH.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/shop" "$work"
cd "$work/shop"
git init -q -b main
git add .
git -c user.name=Demo -c user.email=demo@example.com -c commit.gpgsign=false commit -qm "Start"
git checkout -qb rounding

edit() { sed "$1" shop.py >"$work/edited" && cp "$work/edited" shop.py; }

printf '$ validate run    # after a careless edit\n'
edit 's|full \* discount_pct // 100|round(discount_pct / 100)|'
validate run && exit 1

printf '\n$ validate run    # after the fix\n'
edit 's|round(discount_pct|round(full * discount_pct|'
validate run
