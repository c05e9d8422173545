# The agent of a chaos run. It does what its issue orders, and writes what it finds wrong to the journal.

journal() { echo "$*" >>"$CHAOS_DIR/journal"; }
result() { echo "{\"status\": \"$1\", \"summary\": \"$2\"}" >"$HIVE_RESULT_FILE" && exit 0; }
is_alive() { ps -o stat= -p "$1" | grep -qv Z; }

# Keeps both sides of a conflict, each line once.
resolve() {
  for file in $(grep -l '^<<<<<<<' shared-*.txt); do
    grep -v '^[<=>|]' "$file" | awk '!seen[$0]++' >"$CHAOS_DIR/resolved-$$" && mv "$CHAOS_DIR/resolved-$$" "$file"
  done
}

prompt=$(cat)
set -- $(printf '%s\n' "$prompt" | sed -n 's/^ORDERS //p' | head -n 1)
journal "start $CHAOS_START $HIVE_ISSUE_ID $HIVE_ROLE $HIVE_ATTEMPT"

pids="$CHAOS_DIR/pids-$(basename "$PWD")"
for pid in $(cat "$pids" 2>/dev/null); do
  is_alive "$pid" && journal "wrong $HIVE_ISSUE_ID shares its worktree with process $pid"
done
echo $$ >"$pids"

resolve
if [ "$HIVE_ROLE" = refinery ]; then
  ls red-* >/dev/null 2>&1 && result rejected 'It is red.'
  result merged 'Kept both sides.'
fi

key=$1 kind=$2 failures=$3 shared=$4 seconds=$5 damage=$6
shift 6
for blocker; do
  [ -e "$blocker.txt" ] || journal "wrong $key started without the work of $blocker"
done

# The mark is made after the edit, so where there is a mark there must be the edit.
mark="$CHAOS_DIR/edited-$key-$HIVE_ATTEMPT"
[ -e "$mark" ] && ! grep -qx "attempt $HIVE_ATTEMPT" "$key.txt" && journal "wrong $key lost an uncommitted edit"
echo "attempt $HIVE_ATTEMPT" >>"$key.txt" && touch "$mark"
printf '%s\n' "$prompt" | grep -o 'ASKED-[A-Z-]*' >>"$key.txt"

case $kind in
shared) grep -qx "$key" "$shared" || echo "$key" >>"$shared" ;;
red) if [ "$HIVE_ATTEMPT" = 1 ]; then touch "red-$key"; else rm -f "red-$key"; fi ;;
stubborn)
  (trap '' TERM && exec sleep 3600) >/dev/null 2>&1 &
  echo $! >>"$pids"
  ;;
last) until [ -e "$CHAOS_DIR/calm" ]; do sleep 0.2; done ;;
esac
case $damage in
init) rm -rf .git && git init --quiet ;;
unlink) rm -rf .git ;;
index) echo garbage >"$(git rev-parse --git-path index)" ;;
orphan) git symbolic-ref HEAD "refs/heads/orphan-$key-$$" ;;
read-only) mkdir -p "cache-$key/empty" && chmod 555 "cache-$key" ;;
esac
sleep "$seconds"

[ "$kind" != red ] && [ "$HIVE_ATTEMPT" -le "$failures" ] && result failure 'As ordered.'
result success 'As ordered.'
