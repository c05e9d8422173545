// Who is to hear of an event.
import type { Message } from './agents/messages.js';
import { findAgent } from './agents/team.js';
import type { Config } from './config.js';
import type { EventType, HiveEvent } from './events.js';

/** These go to `notify_command` and `notify_webhook`. */
export const notable: ReadonlySet<EventType> = new Set([
  'escalated',
  'blocked',
  'review',
  'pull_request_ready',
  'epic_ended',
  'needs_person',
  'emergency',
  'plan_waits',
]);

/** So do these, for an issue with a `source`, so that a script can write back to its tracker. */
export const endings: ReadonlySet<EventType> = new Set(['finalized', 'canceled']);

/** The names of the settings, and the ids of the agents, whose addresses are to get an event. */
export function destinationsOf({ settings, team }: Config, event: HiveEvent): string[] {
  if (notable.has(event.type) || (event.source && endings.has(event.type)))
    return (['notify_command', 'notify_webhook'] as const).filter((key) => settings[key]);
  const addressee = event.type === 'message' ? findAgent(team, (event.data as Message).to) : undefined;
  return addressee?.channel ? [`agent ${addressee.id}`] : [];
}
