// For flocks whose agents are shell scripts.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Gives a script its index as $I, the round as $R, and `log RESULT [ACTION]`. */
export const FLOCK_PRELUDE = `I=$HIVE_AGENT_INDEX R=$HIVE_SWARM_ROUND
  log() { echo "{\\"iteration\\": $R, \\"action\\": \\"\${2:-work}\\", \\"result\\": \\"$1\\"}" >> "$HIVE_SWARM_LOG"; }
`;

export function logOf(shop, id, index) {
  const path = `.flock/${id}/store/agent-${index}.ndjson`;
  return existsSync(join(shop.root, path))
    ? shop
        .read(path)
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];
}

export const turnsOf = (shop) =>
  shop.runs().map(({ prompt, pid }) => {
    const [, index, round] = /agent-(\d+) of a flock, in round (\d+)/.exec(prompt).map(Number);
    const heard = [...prompt.matchAll(/^- agent-(\d+): /gm)].map(([, other]) => Number(other));
    return { index, round, heard, prompt, pid };
  });
