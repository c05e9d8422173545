import { hasEnded, stages, statusAt, waitsForPerson } from '../../domain/issues/issue.js';
import { transition } from '../../domain/issues/transition.js';
import { holds } from '../support/property.js';
import { allLives, filed, lives } from './issue-life.js';

/** Checks a rule on every step of every life. It gives false where it is broken. */
const always = (rule) => expect(allLives.flat().find((step) => rule(step) === false)).toBeUndefined();

test('the random lives reach every stage and both ends', () => {
  const reached = allLives.flatMap((life) => life.map(({ after }) => after.stage ?? after.status));
  expect(new Set(reached)).toEqual(new Set([...stages, 'open', 'finalized', 'canceled']));
});

test('status and stage always agree', () => {
  always(({ after: { stage, status } }) =>
    stage === null
      ? status === 'open' || hasEnded(status)
      : status === statusAt[stage] || (stage === 'work' && status === 'open'),
  );
});

test('an issue that has ended only loses its owner, unless it was canceled and is reopened, or landed and is reverted', () => {
  always(({ before: { status }, event, move }) => {
    if (!hasEnded(status) || (status === 'canceled' && event.kind === 'reopen')) return true;
    const allowed = status === 'finalized' && event.kind === 'reverted' ? 'progress' : 'owner';
    return Object.keys(move.changes ?? {}).every((key) => key === allowed);
  });
});

test('what a person tells an issue is refused, or leaves it where an agent is still to hear it', () => {
  always(({ event, move, after }) => {
    if (event.kind !== 'tell' || move.refused) return true;
    return [null, 'work', 'escalated'].includes(after.stage) || (after.stage === 'mend' && !event.isLate);
  });
});

test('an issue whose worktree a person has is paused, and its agent is told when it comes back', () => {
  always(({ before, event, move, after }) => {
    if (after.progress.taken) return after.paused || hasEnded(after.status);
    const isGivenBack = before.progress.taken && ['resume', 'retry'].includes(event.kind);
    return !isGivenBack || move.message.context.includes('a person had this worktree');
  });
});

test('an issue with a change is finalized only by landing, with the commit that landed', () => {
  always(({ before, event, after }) => {
    if (after.status !== 'finalized' || before.status === 'finalized') return true;
    return after.progress.work ? event.kind === 'landed' && after.commit === 'landed' : after.commit === null;
  });
});

test('work that needs a review reaches the merge queue only as the commit that a person approved', () => {
  always(({ before, event, after: { stage, progress } }) => {
    if (stage !== 'merge' || before.stage === 'merge') return true;
    const needsReview = progress.wantsReview || progress.concerns || event.concerns || event.policy.reviewAll;
    return !needsReview || progress.approved === progress.work.commit;
  });
});

test('an issue that was held for review is neither queued nor finalized until a person approves it', () => {
  holds(lives, (life) => {
    let isOwed = false;
    return life.every(({ event, move, after }) => {
      if (after.stage === 'review') isOwed = true;
      if (['approve', 'committed'].includes(event.kind) && !move.refused) isOwed = false;
      return !isOwed || (after.stage !== 'merge' && after.status !== 'finalized');
    });
  });
});

test('a request for approval outlasts a retry in the same worktree, and not a switch to a clean one', () => {
  const progress = { ...filed.progress, wantsReview: true };
  const stageAfter = (ladder) => {
    const policy = { ladder: { ...ladder, anomalyFailures: 0 }, queens: [] };
    const after = (issue, result) => ({
      ...issue,
      ...transition(issue, { by: 'workflow', policy, ...result }, 0).changes,
    });
    const failed = after({ ...filed, stage: 'critique', progress }, { kind: 'failed', cause: 'critic' });
    return after(failed, { kind: 'worked', author: {}, work: { commit: 'c' } }).stage;
  };
  expect([stageAfter({ retries: 1 }), stageAfter({ retries: 0, switches: 1 })]).toEqual(['gate', 'merge']);
});

test('once its train is landing, neither a person nor a deadline moves an issue', () => {
  always(({ before, event, after }) => !before.entry?.landing || event.by === 'refinery' || after.stage === 'merge');
});

test('whoever moves an issue behind the back of its workflow voids the claim, stops its agents and signals', () => {
  always(({ before, event, move, after }) => {
    const isMoved = after.stage !== before.stage || after.paused !== before.paused;
    if (!isMoved || event.by === 'workflow' || event.kind === 'claim') return after.epoch >= before.epoch;
    return after.epoch === before.epoch + 1 && move.stopsAgents === true && move.signals === true;
  });
});

test('only a person moves an issue on from a question, a review or an escalation, unless it is to escalate it', () => {
  always(
    ({ before, event, after }) =>
      !waitsForPerson(before.stage) || event.by === 'person' || [before.stage, 'escalated'].includes(after.stage),
  );
});

test('only a failure of the work climbs the ladder, and no ladder is longer than its retries and switches', () => {
  always(({ before, event, after }) => {
    const [was, is] = [before, after].map(({ progress }) => progress.failures.length);
    return is <= was || (['failed', 'not_mended'].includes(event.kind) && (after.stage === 'escalated') === is >= 3);
  });
});

test('an issue has one owner at a time', () => {
  always(({ before, after }) => [before.owner, after.owner].includes(null) || before.owner === after.owner);
});

test('a cancel under test ends the issue, and a cancel while it lands is too late', () => {
  const underTest = { ...filed, status: 'done', stage: 'merge', entry: { batch: 'top', landing: null } };
  const cancel = (issue) => transition(issue, { by: 'person', kind: 'cancel' }, 0);
  expect(cancel(underTest).changes).toMatchObject({ status: 'canceled', stage: null, epoch: 1 });
  expect(cancel({ ...underTest, entry: { landing: 'top' } }).refused).toContain('too late');
});

test('a deadline that was put off meanwhile escalates nothing', () => {
  const passed = (now) => transition(filed, { by: 'hive', kind: 'deadline_passed' }, now).changes.status;
  expect([passed(39), passed(40)]).toEqual([undefined, 'escalated']);
});
