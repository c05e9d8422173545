// The signals that a person sends to an issue's workflow.
import * as z from 'zod';
import { InputError } from '../../domain/errors.js';
import { filled, flag, oneOf, text, withinBytes } from '../../domain/fields.js';
import type { Command } from '../../domain/issues/steering.js';
import { limits } from '../../domain/limits.js';
import { priority } from '../../domain/queen/plan.js';
import { shorten } from '../../domain/text.js';
import { validate } from '../../domain/validate.js';
import { record } from '../../ledger/events.js';
import { applyCommand } from '../../ledger/issues/commands.js';
import { agentId, editIssue } from '../../ledger/issues/filing.js';
import type { Ledger } from '../../ledger/ledger.js';
import type { ProjectContext } from '../../system/project.js';

const words = withinBytes(text, limits.descriptionBytes).nullish();
const override = z.strictObject(
  {
    action: oneOf(['switch-agent', 'escalate', 'merge', 'priority']),
    agent: filled.optional(),
    to: priority.optional(),
  },
  'must be an object such as {"action": "escalate"}',
);
const retry = z.union(
  [words, z.strictObject({ notes: words, agent: filled.optional(), reset: flag.optional() })],
  'must be text',
);

export function signalActivities({ team }: ProjectContext, ledger: Ledger) {
  function obey(id: string, signal: Command['action'] | 'override', payload: unknown): void {
    if (signal === 'override') {
      const { action, agent, to } = validate(override, payload);
      if (action === 'priority')
        return editIssue(ledger, team, id, { priority: validate(z.object({ to: priority }), { to }).to });
      applyCommand(ledger, id, { action, agent: agent && agentId(team, agent) });
    } else if (signal === 'retry') {
      const asked = validate(retry, payload);
      const { notes, agent, reset } =
        typeof asked === 'object' && asked ? asked : { notes: asked, agent: undefined, reset: false };
      applyCommand(ledger, id, {
        action: 'retry',
        text: notes ?? undefined,
        agent: agent && agentId(team, agent),
        reset,
      });
    } else {
      const said =
        signal === 'tell' ? validate(withinBytes(filled, limits.descriptionBytes), payload) : validate(words, payload);
      applyCommand(ledger, id, { action: signal, text: said ?? undefined });
    }
  }

  function ignoreSignal(id: string, signal: string, reason: string): void {
    record(ledger, 'signal_ignored', { signal: shorten(signal), reason }, { issue: id });
  }

  return {
    /** A signal from the Temporal UI is a person's command like any other. A wrong one is recorded and ignored. */
    obeySignal(id: string, signal: Command['action'] | 'override', payload: unknown): void {
      try {
        obey(id, signal, payload);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        ignoreSignal(id, signal, error.message);
      }
    },

    ignoreSignal,
  };
}
