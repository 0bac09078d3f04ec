#!/bin/sh
# Tests `taskctl setup` with the real clients, each against a scripted model on loopback.
# Arguments go to `node --test`, such as --test-name-pattern=codex.
set -eu
cd "$(dirname "$0")"
. ../openclaw/setup.sh # a new enough Node, this folder's packages and both programs

node_modules/.bin/tsc
exec ./isolate.sh node --test --test-concurrency=2 --test-timeout=600000 "$@" ./*.test.ts
