import type { Claim } from '../../domain/issues/issue.js';
import type { StackedCommit, Survey, TargetMove, Train, Trial, Verdict } from '../../domain/landing/train.js';
import { record } from '../../ledger/events.js';
import { activeHold, holdFor, liftHold } from '../../ledger/holds.js';
import { getIssue } from '../../ledger/issues/issues.js';
import * as tickets from '../../ledger/landing/queue.js';
import { getProject } from '../../ledger/projects.js';
import { exclusively } from '../../system/locks.js';
import { lowDisk, machineProblem } from '../../system/machine.js';
import { withHeartbeat } from '../heartbeat.js';
import type { Services } from '../services.js';
import { stackIssues } from './stack.js';
import { greenMark, judgeCommit, noteGreenTarget, noteRedTarget } from './verdicts.js';

/** Keeps a train's payload small. What is left goes with the next. */
const LONGEST_TRAIN = 256;

export function refineryActivities(services: Services) {
  const { context, ledger } = services;
  const branch = services.repository.branch(context.target);
  const { settings } = context;
  let hasJudgedTarget = false;

  /** One step at a time, and one that git refuses holds the refinery up with one message. */
  function guarded<T>(work: () => Promise<T>, otherwise: () => T): Promise<T> {
    return exclusively(`refinery ${context.project}`, work).catch((error: unknown) => {
      holdFor(ledger, settings, machineProblem(error, 'landing'));
      return otherwise();
    });
  }

  /** After a crash between marking a batch and recording it, only the target knows whether it landed. */
  async function recoverLanding(): Promise<void> {
    const top = tickets.listQueue(ledger).findLast(({ landing }) => landing)?.landing;
    if (!top) return;
    if (await branch.holds(top)) tickets.finishLanding(ledger);
    else tickets.abortLanding(ledger);
  }

  function whileHeld(): Survey | undefined {
    const hold = tickets.refineryHold(ledger);
    return hold && { kind: 'idle', watch: false, until: hold.until };
  }

  /** Whatever comes while the train is being stacked rides too, if it would otherwise wait out a test run. */
  async function stackWaiting(base: string, only?: string): Promise<StackedCommit[]> {
    const called: string[] = [];
    let cars: StackedCommit[] = [];
    do {
      const issues = tickets
        .listQueue(ledger)
        .filter(({ issue }) => issue === (only ?? issue) && !called.includes(issue))
        .map(({ issue }) => getIssue(ledger, issue))
        .filter(({ paused }) => !paused)
        .slice(0, LONGEST_TRAIN - called.length);
      if (issues.length === 0) break;
      called.push(...issues.map(({ id }) => id));
      cars = await stackIssues(services, { base, cars }, issues);
    } while (settings.test_command);
    return cars;
  }

  async function survey(only?: string): Promise<Survey> {
    await recoverLanding();
    if (!tickets.isRefineryOpen(ledger)) return { kind: 'idle', watch: false };
    const waiting = tickets.listQueue(ledger).filter(({ issue }) => !getIssue(ledger, issue).paused);
    if (!settings.test_command) liftHold(ledger, 'red target');
    const { green, red } = getProject(ledger);
    const mustJudge = Boolean(settings.test_command) && (red !== null || !hasJudgedTarget);
    if (waiting.length === 0 && !mustJudge) {
      liftHold(ledger, 'landing');
      return { kind: 'idle', watch: false };
    }

    const base = await branch.tip();
    const isRed = red === base && activeHold(ledger, 'red target')?.person;
    if (green === greenMark(context, base)) hasJudgedTarget = true;
    else if (mustJudge && !isRed) return { kind: 'unknown_target', commit: base };
    const untried = waiting.filter(({ red_on }) => red_on !== base).map(({ issue }) => issue);
    if (isRed && untried.length === 0) return { kind: 'idle', watch: true };

    const cars = await stackWaiting(base, only);
    // A cure need not be among the cars: it may conflict with one of them.
    const toTry = untried.filter((issue) => tickets.findEntry(ledger, issue)?.obstacle === null);
    if (cars.length === 0 || (isRed && toTry.length === 0)) return { kind: 'idle', watch: waiting.length > 0 };
    if (isRed) return { kind: 'red_target', base, cars, untried: toTry };
    return { kind: settings.test_command ? 'train' : 'untested', base, cars };
  }

  async function land({ base, cars }: Train, mark?: string): Promise<TargetMove> {
    const top = cars.at(-1)!.commit;
    await recoverLanding();
    if (cars.every(({ id, commit }) => getIssue(ledger, id).commit === commit)) return 'landed';
    // The hive may have been restarted with another test command since this train was let through.
    if (settings.test_command && mark !== greenMark(context, top)) return 'changed';
    if (!tickets.beginLanding(ledger, cars)) return 'changed';
    const landing = await branch.move(base, top);
    if (landing !== 'landed') {
      tickets.abortLanding(ledger);
      return landing;
    }
    ledger.transaction(() => {
      tickets.finishLanding(ledger);
      if (mark) noteGreenTarget(ledger, mark);
      liftHold(ledger, 'landing');
    });
    return 'landed';
  }

  return {
    /** With `only`, the train has that issue alone. */
    surveyQueue: async (only?: string): Promise<Survey & { heartbeatMs: number }> => {
      const found =
        whileHeld() ??
        (await guarded(
          () => survey(only),
          () => whileHeld() ?? { kind: 'idle', watch: true },
        ));
      return { ...found, heartbeatMs: settings.heartbeat_timeout };
    },

    testCommit: (trial: Trial): Promise<Verdict> =>
      withHeartbeat(async ({ cancellationSignal }) => {
        const full = lowDisk(context.hiveHome, settings);
        const verdict =
          full ?? (await judgeCommit(services, trial, cancellationSignal).catch((e) => machineProblem(e, 'set-up')));
        cancellationSignal.throwIfAborted();
        // Tests that fail because the disk filled up meanwhile say nothing of the change.
        const obstacle = verdict.kind === 'red' ? lowDisk(context.hiveHome, settings) : undefined;
        const result = obstacle ?? verdict;
        if (result.kind !== 'machine_problem') return result;
        holdFor(ledger, settings, result);
        return { kind: 'held' };
      }),

    /** `mark` is from the green verdict on the train's top. */
    landTrain: (train: Train, mark?: string): Promise<TargetMove> =>
      guarded(
        () => land(train, mark).catch((error: unknown) => recoverLanding().then(() => Promise.reject(error as Error))),
        () => 'changed',
      ),

    judgeTarget: (commit: string, verdict: Exclude<Verdict, { kind: 'held' }>): void => {
      hasJudgedTarget = true;
      if (verdict.kind === 'green') noteGreenTarget(ledger, verdict.mark);
      else noteRedTarget(services, commit, verdict.evidence);
    },

    blame: (claim: Claim, evidence: number): void =>
      tickets.sendBack(ledger, claim, {
        kind: 'red',
        reason: `The tests fail with it on top of ${context.target}.`,
        evidence,
      }),

    noteTriedOnRed: (issue: string, base: string): void => tickets.changeEntry(ledger, issue, { red_on: base }),

    warnOfRestacks: (times: number): void => {
      const reason = `${context.target} moved during the tests ${times} times in a row, so nothing has landed. Hive keeps trying.`;
      record(ledger, 'needs_person', { key: 'restacks', reason });
    },
  };
}
