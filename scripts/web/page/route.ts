// The view is in the address after `#`, so that the token stays in it and every view can be reloaded.
import { store } from './store.js';

/** Names the present step in the browser's history, so that Back can find its place again. */
function currentStep(): string {
  if (typeof history.state !== 'string') history.replaceState(crypto.randomUUID(), '');
  return history.state as string;
}

function parse() {
  const [path = '', query] = location.hash.replace(/^#\/?/, '').split('?');
  // Unlike decodeURIComponent, this takes a mistyped address without throwing.
  const [view = '', id] = path.split('/').map((part) => new URLSearchParams(`part=${part}`).get('part')!);
  return { view, id, query: new URLSearchParams(query), step: currentStep() };
}

export const route = store(parse());

addEventListener('hashchange', () => route.set(parse()));

/** A filter is no step in the browser's history. */
export function setQuery(name: string, value: string): void {
  const { view, query } = parse();
  if (value) query.set(name, value);
  else query.delete(name);
  history.replaceState(currentStep(), '', `#/${view}?${query}`);
  route.set(parse());
}
