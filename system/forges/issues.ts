// The part of the issues API that GitHub and Gitea have in common.
import type { TicketSummary } from '../../domain/landing/ticket.js';
import type { Api } from './api.js';
import { loginOf, type User } from './client.js';

export interface Issue {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  title: string;
  body?: string | null;
  user: User;
  labels: { name: string }[];
  updated_at: string;
  pull_request?: object | null;
}

export function summaryOf({ number, html_url, state, title, body, user, labels }: Issue): TicketSummary {
  const names = labels.map(({ name }) => name);
  return { number, url: html_url, state, title, text: body ?? '', author: loginOf(user), labels: names };
}

export const issueWrites = (api: Api) => ({
  post: (number: number, body: string) => api.send('POST', `issues/${number}/comments`, { body }),
  edit: (_number: number, id: string, body: string) => api.send('PATCH', `issues/comments/${id}`, { body }),
  async close(number: number) {
    if ((await api.find<Issue>(`issues/${number}`))?.state === 'open')
      await api.send('PATCH', `issues/${number}`, { state: 'closed' });
  },
});
