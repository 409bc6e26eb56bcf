#!/bin/sh
# Runs decisis on a copy of the example team. Exit status 1 means that it found something.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/lantern/." "$scratch"
cd "$scratch"
export DECISIS_LEDGER="$scratch/.decisis"

show() {
    expected=$1
    shift
    printf '\n$ decisis %s\n' "$*"
    status=0
    decisis "$@" </dev/null || status=$?
    test "$status" -eq "$expected"
}

show 1 audit
decisis ingest docs/adr --no-check >/dev/null 2>&1
show 0 observe deploy/compose.yaml --source production
show 0 watch --once
show 0 observe deploy/compose.yaml deploy/fresher-reports.yaml --source production
show 1 watch --once
