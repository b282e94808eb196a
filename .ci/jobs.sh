# Sourced by the scripts here: runs steps side by side, and prints each one's output whole, with its time.
# A failure does not stop the jobs after it: one run shows all that is wrong.

: "${JOBS:=$(nproc)}"
logs=$(mktemp -d)
running=()

# Starts `start NAME COMMAND...` at once. Its process id is in $!.
start() {
  local name=$1 log
  log=$(mktemp -p "$logs")
  shift
  # Only success removes it, so a job that is killed counts as failed.
  echo "$name" >"$log.failed"
  (
    began=$SECONDS verdict=FAILED
    # In the background, since an `if` around the command would switch `set -e` off within it.
    "$@" >"$log" 2>&1 </dev/null &
    if wait $!; then verdict=ok && rm "$log.failed"; fi
    printf '\n== %s: %s in %d s (at %d s)\n' "$name" "$verdict" $((SECONDS - began)) "$SECONDS" >"$log.title"
    flock "$logs" cat "$log.title" "$log"
    [[ $verdict == ok ]]
  ) &
}

# The same, when fewer than $JOBS of these are running.
job() {
  while ((${#running[@]} >= JOBS)); do
    sleep 0.2
    for index in "${!running[@]}"; do kill -0 "${running[index]}" 2>/dev/null || unset 'running[index]'; done
  done
  start "$@"
  running+=($!)
}

# Waits for all that was started, and fails if any of it did.
finish() {
  wait
  running=()
  compgen -G "$logs/*.failed" >/dev/null || return 0
  echo >&2
  sed 's/^/Failed: /' "$logs"/*.failed >&2
  return 1
}
