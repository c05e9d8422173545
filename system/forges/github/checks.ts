import type { Check, Checks } from '../../../domain/landing/forge.js';
import type { Api } from '../api.js';
import { latestOfEach } from '../client.js';

interface Run {
  id: number;
  name: string;
  conclusion: string | null;
  html_url: string | null;
  app: { slug?: string } | null;
  output: { title: string | null; summary: string | null; text: string | null };
}

interface Status {
  id: number;
  context: string;
  state: string;
  description: string | null;
  target_url: string | null;
}

function stateOf(result: string | null): Check['state'] {
  if (!result || ['pending', 'action_required', 'stale'].includes(result)) return 'pending';
  return ['success', 'neutral', 'skipped'].includes(result) ? 'passed' : 'failed';
}

export async function checks(api: Api, commit: string): Promise<Checks> {
  let complete = true;
  async function list<T>(route: string, key: string): Promise<T[]> {
    const all = [];
    for await (const { items, status } of api.pages<T>(`commits/${commit}/${route}`, {}, { key, refusals: [403] })) {
      complete &&= status !== 403;
      all.push(...items);
    }
    return all;
  }
  const runs = latestOfEach(await list<Run>('check-runs', 'check_runs'), ({ name }) => name).map((run) => ({
    name: run.name,
    state: stateOf(run.conclusion),
    url: run.html_url ?? undefined,
    description: run.output.title ?? undefined,
    logId: run.app?.slug === 'github-actions' ? `actions/jobs/${run.id}/logs` : `check-runs/${run.id}`,
  }));
  const statuses = (await list<Status>('status', 'statuses')).map((status) => ({
    name: status.context,
    state: stateOf(status.state),
    url: status.target_url ?? undefined,
    description: status.description ?? undefined,
  }));
  return { checks: [...runs, ...statuses], complete };
}

/** Only GitHub Actions keeps logs there. Of another app's run there is what it reported. */
export async function checkLog(api: Api, { logId }: Check, characters: number): Promise<string> {
  if (!logId) return '';
  if (logId.startsWith('actions/')) return api.endOf(logId, characters);
  const output = (await api.optional<Run>(logId))?.output;
  return [output?.summary, output?.text].filter(Boolean).join('\n\n').slice(-characters);
}
