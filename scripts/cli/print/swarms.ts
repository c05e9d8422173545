import type { ResultOf } from '../../../client/capability.js';
import type { readBoard } from '../../../client/swarms/board.js';
import type { SwarmJson } from '../../../client/swarms/json.js';
import { formatBytes } from '../../../domain/limits.js';
import { count, listSome, shorten } from '../../../domain/text.js';
import { paint } from '../terminal.js';
import { columns, indent, lines, section, spendText } from './layout.js';

const MOST_FILES = 40;

/** A text is indented, so that none can pass for another entry. */
export const entryLines = ({ number, author, topic, text }: ResultOf<typeof readBoard>[number]) =>
  lines(`${number}. ${shorten(author)} [${shorten(topic)}]`, indent(text));

function memberRow(member: SwarmJson['members'][number]): string[] {
  const { name, state, summary, missing_files, produced_nothing } = member;
  const last = 'last' in member && member.last && [member.last.action, member.last.result].filter(Boolean).join(': ');
  const said = shorten((state === 'failed' ? summary : last || summary) ?? '', 100);
  const faults = [
    missing_files.length > 0 && `claims ${shorten(listSome(missing_files, 3))}, not on the disk`,
    produced_nothing && 'produced nothing',
  ].flatMap((fault) => (fault ? [paint('yellow', `(${fault})`)] : []));
  return [name, state, [said, ...faults].join(' ').trim()];
}

const tally = (counts: Record<string, number>) =>
  listSome(Object.entries(counts).map(([name, entries]) => `${shorten(name, 40)} ${entries}`));

function progress(swarm: SwarmJson): string {
  if (swarm.kind === 'board') {
    if (swarm.entries === 0) return 'No entries.';
    return `Entries: ${swarm.entries}. Topics: ${tally(swarm.topics)}. Authors: ${tally(swarm.authors)}.`;
  }
  const { rounds, max_rounds, algorithm, topology, radius, swarm_k, rounds_to_spread: spread } = swarm;
  const reach = { amorphous: `, radius ${radius}`, swarm: `, K ${swarm_k}`, mesh: '' }[topology];
  const news = spread === null ? 'News may never reach all' : `News needs ${count(spread, 'round')} to reach all`;
  return `Rounds: ${rounds}${max_rounds ? ` of at most ${max_rounds}` : ''}. Topology: ${topology}${algorithm === 'auto' ? ' (auto)' : ''}${reach}. ${news}.`;
}

export function swarmPage(swarm: SwarmJson): string {
  const files = swarm.files.slice(0, MOST_FILES);
  const size = (bytes: number) => (bytes < 1024 ? `${bytes} B` : formatBytes(bytes));
  return lines(
    `${paint('bold', `The ${swarm.kind} ${swarm.id}`)}: ${swarm.state}. ${swarm.reason ?? swarm.waiting_for ?? ''}`.trim(),
    `Direction: ${shorten(swarm.direction)}`,
    progress(swarm),
    swarm.warnings.map((warning) => `${paint('yellow', '!')} ${warning}`),
    section('Agents', columns(swarm.members.map(memberRow))),
    swarm.kind === 'board' &&
      section(
        'Latest entries',
        columns(
          swarm.latest.map(({ author, topic, text }) => [shorten(author, 30), shorten(topic, 30), shorten(text, 100)]),
        ),
      ),
    section(`Artifacts in ${swarm.folder}/environment`, [
      ...columns(files.map(({ path, bytes }) => [size(bytes), shorten(path)])),
      ...(swarm.artifact_count > files.length ? [`and ${swarm.artifact_count - files.length} more`] : []),
      ...(swarm.artifact_count === 0 ? ['None.'] : []),
    ]),
    '',
    `Spent ${spendText(swarm)}.`,
  );
}
