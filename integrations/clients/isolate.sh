#!/bin/sh
# Runs a command in a network namespace that has only loopback.
set -eu
user=
[ "$(id -u)" = 0 ] || user=--map-root-user
# shellcheck disable=SC2016 # the inner shell expands it
exec unshare $user --net sh -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' sh "$@"
