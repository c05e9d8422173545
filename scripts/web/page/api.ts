// Calls the server, with the types of the capabilities behind it.
import type { InputOf, ResultOf } from '../../../client/capability.js';
import { messageOf } from '../../../domain/errors.js';
import type { actions, reads } from '../calls.js';

export type Reads = typeof reads;
export type Actions = typeof actions;
export type Read<Name extends keyof Reads> = ResultOf<Reads[Name]>;

export const token = new URLSearchParams(location.search).get('token') ?? '';

async function request(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(`/api/${path}`, { ...init, headers: { authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error('`hive web` does not answer. Run it again, and open the address that it prints.');
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

/** Unparsed, so that an answer which has not changed can be told at a glance. */
export function readJson(name: keyof Reads, input: string, signal?: AbortSignal): Promise<string> {
  return request(`${name}?input=${encodeURIComponent(input)}`, { signal });
}

export async function read<Name extends keyof Reads>(name: Name, input: InputOf<Reads[Name]>) {
  return JSON.parse(await readJson(name, JSON.stringify(input))) as Read<Name>;
}

export async function post<Name extends keyof Actions>(name: Name, input: InputOf<Actions[Name]>) {
  return JSON.parse(await request(name, { method: 'POST', body: JSON.stringify(input) })) as ResultOf<Actions[Name]>;
}

/** A form keeps its request's id until that is known to have filed something, so a lost reply makes no duplicate. */
export async function fileOnce<Filed>(form: string, file: (request_id: string) => Promise<Filed>): Promise<Filed> {
  const key = `request ${form}`;
  const id = sessionStorage.getItem(key) ?? crypto.randomUUID();
  sessionStorage.setItem(key, id);
  try {
    const filed = await file(id);
    sessionStorage.removeItem(key);
    return filed;
  } catch (error) {
    // The refusal has named what the request filed before the form was changed.
    if (messageOf(error).includes(id)) sessionStorage.removeItem(key);
    throw error;
  }
}
