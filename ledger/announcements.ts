// Events that call for an errand of their own: a notification, or the queen's summary of an epic.
import type { Message } from '../domain/agents/messages.js';
import { findAgent, namesRole } from '../domain/agents/team.js';
import type { Config } from '../domain/config.js';
import { notable, type HiveEvent } from '../domain/events.js';
import { lastEventId } from './events.js';
import { signalJob } from './jobs.js';
import type { Ledger } from './ledger.js';
import { changeProject, getProject } from './projects.js';

/** The names of the settings, and the ids of the agents, whose addresses are to get an event. */
export function destinationsOf({ settings, team }: Config, event: HiveEvent): string[] {
  if (notable.has(event.type)) return (['notify_command', 'notify_webhook'] as const).filter((key) => settings[key]);
  const addressee = event.type === 'message' ? findAgent(team, (event.data as Message).to) : undefined;
  return addressee?.channel ? [`agent ${addressee.id}`] : [];
}

export function unannounced(ledger: Ledger, { team }: Config): HiveEvent[] {
  const types = [...notable, ...(team.named.some(({ channel }) => channel) ? ['message'] : [])];
  return ledger.all(
    `SELECT * FROM events INDEXED BY events_by_type
     WHERE project = :project AND type IN (SELECT value FROM json_each(:types)) AND id > :after ORDER BY id`,
    { types, after: getProject(ledger).announced },
  );
}

/** Starts the errands for all events so far. */
export function announce(ledger: Ledger, config: Config): void {
  ledger.transaction(() => {
    for (const event of unannounced(ledger, config)) {
      if (destinationsOf(config, event).length > 0) signalJob(ledger, 'notify', String(event.id));
      if (event.type === 'epic_ended' && namesRole(config.team, 'queen')) signalJob(ledger, 'summary', event.issue!);
    }
    const announced = lastEventId(ledger);
    if (announced !== getProject(ledger).announced) changeProject(ledger, { announced });
  });
}
