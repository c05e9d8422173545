// What merge requests and issues have in common.
import type { Remark } from '../../../domain/landing/forge.js';
import type { Api } from '../api.js';
import { changesSince } from '../changes.js';
import { loginOf, type User } from '../client.js';

export interface Note {
  id: number;
  body: string;
  author: User;
  created_at: string;
  /** GitLab's own record of something that the author did. */
  system: boolean;
  internal?: boolean;
  position?: { new_path: string; new_line: number | null; old_line: number | null } | null;
}

type Route = 'merge_requests' | 'issues';

/** A note leaves `updated_at` as it is if that is less than a minute old. */
const BLIND_MS = 62_000;

/** An internal note is left out, since what an agent writes about it would be public. */
export const isTalk = (note: Note) => !note.system && !note.internal;

export function notesOn(api: Api, route: Route) {
  const { site, repository } = api.address;
  const list = (number: number) => api.list<Note>(`${route}/${number}/notes`, { sort: 'asc', order_by: 'created_at' });
  const remarkOf = (number: number, { id, author, body, created_at }: Note): Remark => ({
    id: `note-${id}`,
    kind: 'comment',
    author: loginOf(author),
    text: body,
    at: Date.parse(created_at),
    url: `${site}/${repository}/-/${route}/${number}#note_${id}`,
  });
  const pages = () =>
    api.pages<{ iid: number; updated_at: string }>(route, { order_by: 'updated_at', sort: 'desc', per_page: 30 });
  return {
    list,
    remarkOf,
    calls: {
      comments: async (number: number) => (await list(number)).filter(isTalk).map((note) => remarkOf(number, note)),
      post: (number: number, body: string) => api.send('POST', `${route}/${number}/notes`, { body }),
      changedSince: (cursor?: string) => changesSince({ pages, isSorted: true, blindMs: BLIND_MS }, cursor),
    },
  };
}
