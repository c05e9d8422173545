# The tests' agent. A worker runs the lines of its prompt that begin with "$ ", which come from the issue's description.
# A role that has a script in $TEST_DIR/roles runs that instead.

# Writes the result file.
result() { printf '%s\n' "$1" >"$HIVE_RESULT_FILE"; }
fail() { result "{\"status\": \"failure\", \"summary\": \"${1:-It did not work.}\"}" && exit 0; }
# Flags, which the test can raise and wait for too.
raise() { touch "$TEST_DIR/flags/$1"; }
raised() { [ -e "$TEST_DIR/flags/$1" ]; }
await() { until raised "$1"; do sleep 0.05; done; }

PROMPT=$(mktemp "$TEST_DIR/prompts/XXXXXX")
cat >"$PROMPT"
printf '%s\t' "$HIVE_ISSUE_ID" "$HIVE_ROLE" "$HIVE_AGENT_ID" "$HIVE_ATTEMPT" "$PWD" "$$" >"$PROMPT.run"
echo "$PROMPT" >>"$PROMPT.run"
cat "$PROMPT.run" >>"$TEST_DIR/runs"

if [ -e "$TEST_DIR/roles/$HIVE_ROLE" ]; then
  . "$TEST_DIR/roles/$HIVE_ROLE"
elif [ "$HIVE_ROLE" = refinery ]; then
  result '{"status": "rejected", "summary": "It cannot be mended."}'
elif grep -q '^\$ ' "$PROMPT"; then
  eval "$(sed -n 's/^\$ //p' "$PROMPT")"
else
  echo "$HIVE_ISSUE_ID" >"$HIVE_ISSUE_ID.txt"
fi
