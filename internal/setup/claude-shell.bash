#!/bin/bash -p
# Written by `taskctl setup claude-code --wrap-shell`, which also replaces and removes it.
# Claude Code runs every command, hook and MCP server as this script's argument.
# With -p and --norc, bash reads no start-up file that could print into their output.

case $1 in
*"--- claude-code-env-keys ---"*) exec "$SHELL" -c "$1" ;; # Claude Code parses this output itself
*"&& eval "*"&& pwd -P >| "*) ;;                           # a command of the Bash tool
*)
  # A hook is text for sh. A server keeps the variables whose names sh would drop.
  [ -z "${CLAUDE_PID-}" ] || exec /bin/sh -c "$1"
  exec "$BASH" --norc -p -c "$1"
  ;;
esac

# A pipe is read as the lines arrive, so only a file can be condensed afterwards.
[ -f /dev/fd/1 ] || exec "$SHELL" -c "$1"

exec 3>&2 2>/dev/null # this script adds no word of its own to the output
started=${EPOCHREALTIME-}
"$SHELL" -c "$1" 2>&3 3>&-
status=$?
printf %s "$1" | TASKD_STARTED=$started HOOK_COMMAND "$status" 3>&-
exit "$status"
