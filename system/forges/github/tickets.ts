import type { Api } from '../api.js';
import { changesSince } from '../changes.js';
import { actionOf, attachmentsIn, isSame, remarkOf, type Comment, type TicketsClient, type User } from '../client.js';
import { issueWrites, summaryOf, type Issue } from '../issues.js';
import { readFields } from './graphql.js';

interface Event {
  event: string;
  actor: User;
  created_at: string;
  label?: { name: string };
}

const UPLOAD = /https?:\/\/[^\s"'<>()]+?\/user-attachments\/(?:assets|files\/\d+)\/([^\s"'<>()/?#]+)/g;

const isTicket = (issue: Issue) => !issue.pull_request;

export function tickets(api: Api): TicketsClient {
  const { site, repository } = api.address;
  const comments = async (number: number) =>
    (await api.list<Comment>(`issues/${number}/comments`)).map((comment) => remarkOf(comment));
  const filesIn = (text: string) =>
    [...text.matchAll(UPLOAD)].flatMap(([url, name]) => (url.startsWith(`${site}/`) ? { name: name!, url } : []));

  return {
    ...issueWrites(api),
    comments,
    hasLabel: async (label) => (await api.find(`labels/${encodeURIComponent(label)}`)) !== undefined,
    listOpen: async (labels) =>
      (await api.list<Issue>('issues', { state: 'open', labels })).filter(isTicket).map(summaryOf),

    changedSince(cursor) {
      const query = { state: 'all', sort: 'updated', direction: 'desc', per_page: 30 };
      return changesSince({ pages: () => api.pages<Issue>('issues', query), isSorted: true, keep: isTicket }, cursor);
    },

    async read(number) {
      const issue = await api.find<Issue & { repository_url: string }>(`issues/${number}`);
      if (!issue || !isTicket(issue)) return undefined;
      // One that was moved to another repository redirects there, but so does each of a renamed repository.
      const isAt = (name: string) => isSame(issue.repository_url.split('/').slice(-2).join('/'), name);
      if (!isAt(repository) && !isAt((await api.get<{ full_name: string }>('')).full_name)) return undefined;

      const written = await comments(number);
      const events = await api.list<Event>(`issues/${number}/events`);
      // Older Enterprise servers have no dependencies.
      const blockers = await api.list<Issue>(`issues/${number}/dependencies/blocked_by`, {}, { refusals: [404] });
      const edit = await readFields<{ editor: User; lastEditedAt: string | null }>(
        api,
        'issue',
        number,
        'editor { login } lastEditedAt',
      );
      const renaming = events.findLast(({ event }) => event === 'renamed');
      return {
        ...summaryOf(issue),
        labelled: events.flatMap(({ event, label, actor, created_at }) =>
          event === 'labeled' && label ? [{ label: label.name, ...actionOf(actor, created_at) }] : [],
        ),
        edited: edit.lastEditedAt ? actionOf(edit.editor, edit.lastEditedAt) : undefined,
        renamed: renaming && actionOf(renaming.actor, renaming.created_at),
        comments: written,
        attachments: attachmentsIn(issue.body ?? '', written, filesIn),
        blockedBy: blockers.map(({ html_url, state }) => ({ url: html_url, state })),
      };
    },
  };
}
