import type { Claim } from '../../domain/issues/issue.js';
import type { Car, Landing, Survey, Train, Verdict } from '../../domain/landing/train.js';
import { record } from '../../ledger/events.js';
import { activeHold, liftHold } from '../../ledger/holds.js';
import { getIssue } from '../../ledger/issues/issues.js';
import type { Ledger } from '../../ledger/ledger.js';
import { getProject } from '../../ledger/projects.js';
import * as tickets from '../../ledger/landing/queue.js';
import { isAncestor } from '../../system/git/git.js';
import { moveTarget, targetTip } from '../../system/git/target.js';
import { withHeartbeat } from '../heartbeat.js';
import { exclusively } from '../../system/locks.js';
import { holdFor, lowDisk, obstacleFrom } from '../../system/machine.js';
import type { Site } from '../../system/project.js';
import { couple } from './stack.js';
import { greenMark, noteGreenTarget, noteRedTarget, runTests, type Trial } from './verdicts.js';

/** Keeps a train's payload small. What is left goes with the next. */
const LONGEST_TRAIN = 256;

export function refineryActivities(site: Site, ledger: Ledger) {
  const { settings } = site;
  let hasJudgedTarget = false;

  /** One step at a time, and one that git refuses holds the refinery up with one message. */
  function guarded<T>(work: () => Promise<T>, otherwise: () => T): Promise<T> {
    return exclusively(`refinery ${site.project}`, work).catch((error: unknown) => {
      holdFor(ledger, settings, obstacleFrom(error, 'landing'));
      return otherwise();
    });
  }

  /** After a crash between marking a batch and recording it, only the target knows whether it landed. */
  async function recoverLanding(): Promise<void> {
    const top = tickets.listTickets(ledger).findLast(({ landing }) => landing)?.landing;
    if (!top) return;
    if (await isAncestor(site.root, top, await targetTip(site))) tickets.finishLanding(ledger);
    else tickets.abortLanding(ledger);
  }

  function whileHeld(): Survey | undefined {
    const hold = tickets.refineryHold(ledger);
    return hold && { kind: 'idle', watch: false, until: hold.until };
  }

  /** Whatever comes while the train is being stacked rides too, if it would otherwise wait out a test run. */
  async function stackWaiting(base: string, only?: string): Promise<Car[]> {
    const called: string[] = [];
    let cars: Car[] = [];
    do {
      const riders = tickets
        .listTickets(ledger)
        .filter(({ issue }) => issue === (only ?? issue) && !called.includes(issue))
        .map(({ issue }) => getIssue(ledger, issue))
        .filter(({ paused }) => !paused)
        .slice(0, LONGEST_TRAIN - called.length);
      if (riders.length === 0) break;
      called.push(...riders.map(({ id }) => id));
      cars = await couple(site, ledger, { base, cars }, riders);
    } while (settings.test_command);
    return cars;
  }

  async function survey(only?: string): Promise<Survey> {
    await recoverLanding();
    if (!tickets.isRefineryOpen(ledger)) return { kind: 'idle', watch: false };
    const waiting = tickets.listTickets(ledger).filter(({ issue }) => !getIssue(ledger, issue).paused);
    if (!settings.test_command) liftHold(ledger, 'red target');
    const { green, red } = getProject(ledger);
    const mustJudge = Boolean(settings.test_command) && (red !== null || !hasJudgedTarget);
    if (waiting.length === 0 && !mustJudge) {
      liftHold(ledger, 'landing');
      return { kind: 'idle', watch: false };
    }

    const base = await targetTip(site);
    const isRed = red === base && activeHold(ledger, 'red target')?.person;
    if (green === greenMark(site, base)) hasJudgedTarget = true;
    else if (mustJudge && !isRed) return { kind: 'unknown_target', commit: base };
    const untried = waiting.filter(({ red_on }) => red_on !== base).map(({ issue }) => issue);
    if (isRed && untried.length === 0) return { kind: 'idle', watch: true };

    const cars = await stackWaiting(base, only);
    // A cure need not be among the cars: it may conflict with one of them.
    const toTry = untried.filter((issue) => tickets.findTicket(ledger, issue)?.obstacle === null);
    if (cars.length === 0 || (isRed && toTry.length === 0)) return { kind: 'idle', watch: waiting.length > 0 };
    if (isRed) return { kind: 'red_target', base, cars, untried: toTry };
    return { kind: settings.test_command ? 'train' : 'untested', base, cars };
  }

  async function land({ base, cars }: Train, mark?: string): Promise<Landing> {
    const top = cars.at(-1)!.commit;
    await recoverLanding();
    if (cars.every(({ id, commit }) => getIssue(ledger, id).commit === commit)) return 'landed';
    // The hive may have been restarted with another test command since this train was let through.
    if (settings.test_command && mark !== greenMark(site, top)) return 'changed';
    if (!tickets.beginLanding(ledger, cars)) return 'changed';
    const landing = await moveTarget(site, base, top);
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
        const full = lowDisk(site.home, settings);
        const verdict =
          full ?? (await runTests(site, ledger, trial, cancellationSignal).catch((e) => obstacleFrom(e, 'set-up')));
        cancellationSignal.throwIfAborted();
        // Tests that fail because the disk filled up meanwhile say nothing of the change.
        const obstacle = verdict.kind === 'red' ? lowDisk(site.home, settings) : undefined;
        const result = obstacle ?? verdict;
        if (result.kind !== 'obstacle') return result;
        holdFor(ledger, settings, result);
        return { kind: 'held' };
      }),

    /** `mark` is from the green verdict on the train's top. */
    landTrain: (train: Train, mark?: string): Promise<Landing> =>
      guarded(
        () => land(train, mark).catch((error: unknown) => recoverLanding().then(() => Promise.reject(error as Error))),
        () => 'changed',
      ),

    judgeTarget: (commit: string, verdict: Exclude<Verdict, { kind: 'held' }>): void => {
      hasJudgedTarget = true;
      if (verdict.kind === 'green') noteGreenTarget(ledger, verdict.mark);
      else noteRedTarget(site, ledger, commit, verdict.evidence);
    },

    blame: (claim: Claim, evidence: number): void =>
      tickets.sendBack(ledger, claim, {
        kind: 'red',
        reason: `The tests fail with it on top of ${site.target}.`,
        evidence,
      }),

    noteTriedOnRed: (issue: string, base: string): void => tickets.changeTicket(ledger, issue, { red_on: base }),

    warnOfRestacks: (times: number): void => {
      const reason = `${site.target} moved during the tests ${times} times in a row, so nothing has landed. Hive keeps trying.`;
      record(ledger, 'needs_person', { key: 'restacks', reason });
    },
  };
}
