#!/bin/sh
# Replays the labelled failures in a folder through each client, and prints what reached the model.
# Usage: replay.sh FOLDER [CLIENT…]; replay.ts describes the folder.
set -eu
folder=$(realpath "${1:?name a folder with labels.jsonl}")
shift
cd "$(dirname "$0")"
. ../openclaw/setup.sh # a new enough Node, this folder's packages and both programs

exec ./isolate.sh node replay.ts "$folder" "$@"
