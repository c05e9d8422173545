// Talks with an agent until it has given a result, or cannot.
import { wordsOf } from '../../domain/agents/results.js';
import type { TaskKind } from '../../domain/agents/runs.js';
import type { AgentReport } from '../../ledger/agents/runs.js';
import { render } from '../prompts/render.js';
import { harvestNotes, readResult, remove, type Reading } from './agent-files.js';
import { removePlaceholders } from '../../system/backends/leftovers.js';
import type { Conclusion } from './home.js';
import { changedSince, takeTurn, type Seat } from './turn.js';

/** What it means when a command exits with 0 and has written no result. */
const IMPLIED: Partial<Record<TaskKind, AgentReport['result']>> = {
  work: { status: 'success' },
  mend: { status: 'merged' },
  scout: {},
  summary: {},
  board: {},
  flock: {},
};

type Heard = Conclusion | { kind: 'no_result'; problem: string };

function understand(seat: Seat, reading: Reading, lastWords: string): Heard {
  const implied = seat.agent.backend === 'command' && reading.kind === 'missing' && IMPLIED[seat.briefing.task];
  const report = reading.kind === 'valid' ? reading.report : implied && { result: implied, summary: '' };
  if (!report)
    return { kind: 'no_result', problem: reading.kind === 'invalid' ? reading.problem : 'there is no such file.' };
  const words = wordsOf(report.result, report.summary);
  if (report.result.status === 'failure')
    return { kind: 'failed', cause: 'agent', reason: words || lastWords || 'It reported a failure.' };
  return { kind: 'answered', report: words ? report : { ...report, summary: lastWords } };
}

async function ask(seat: Seat, prompt: string): Promise<Heard> {
  const { line, files, briefing, agent } = seat;
  await harvestNotes(files, line);
  remove(files.result);
  line.signal.throwIfAborted();
  const began = Date.now();
  const ending = await takeTurn(seat, prompt);

  const reading = readResult(files, briefing.task);
  const progressed = ending.kind === 'crashed' && !line.signal.aborted && (await changedSince(seat.cwd, began));
  // The other programs count for themselves, and a model's own figure is a guess.
  if (agent.backend === 'command') line.spend(reading.usage ?? {});
  await harvestNotes(files, line);
  remove(files.result);
  removePlaceholders(seat.cwd);
  line.signal.throwIfAborted();

  if (reading.kind === 'rate_limited')
    return { kind: 'limited', reason: 'it reported a rate limit.', until: reading.until ?? 0 };
  switch (ending.kind) {
    case 'finished':
      return understand(seat, reading, ending.text);
    case 'failed': {
      // A command that exits with an error is not believed if it claims a success, but is in anything else it says.
      const said =
        !('cause' in ending) &&
        reading.kind === 'valid' &&
        !['success', 'merged', 'pass', undefined].includes(reading.report.result.status);
      return said ? understand(seat, reading, ending.reason) : { cause: 'agent', ...ending };
    }
    case 'crashed':
      return { ...ending, progressed };
    case 'over_budget':
      await line.checkIn();
      return line.stop ?? { kind: 'halted', reason: 'It stopped at its cost cap.' };
    default:
      return ending;
  }
}

export async function interview(seat: Seat, prompt: string): Promise<Conclusion> {
  const { line, agent } = seat;
  // A program that cannot resume its conversation starts a fresh one unasked, so it is told everything again.
  const followUp = (text: string) => ask(seat, `${prompt}\n${text}`);
  let heard = await ask(seat, prompt);
  let wasReminded = agent.backend === 'command';
  for (;;) {
    if (heard.kind === 'no_result') {
      if (wasReminded)
        return { kind: 'failed', cause: 'agent', reason: `It left no valid result file: ${heard.problem}` };
      wasReminded = true;
      heard = await followUp(render('reminder', { resultFile: seat.files.result, problem: heard.problem }));
      continue;
    }
    if (heard.kind !== 'answered') return heard;
    await line.checkIn({ report: heard.report });
    // What a person said too late for the last turn, or to a program that cannot be steered, gets a turn of its own.
    if (line.messages.length === 0) return heard;
    line.tell({ report: null });
    heard = await followUp(render('message', { text: line.messages.splice(0).join('\n\n') }));
  }
}
