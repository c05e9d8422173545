// The hive changes at any moment, and what a person is reading or pointing at must stay where it is.
import { useEffect, useReducer, useRef, useState } from 'preact/hooks';
import { store } from './store.js';

/** Longer than it takes to stop a click that has begun. */
const SETTLING_MS = 600;

/** While it `holds`, every item keeps its place, even one that has gone, and new ones join at the end. */
export function useSteady<Item>(items: Item[], keyOf: (item: Item) => string | number, holds = true) {
  const shown = useRef(items);
  const [, redraw] = useReducer<number, void>((draws) => draws + 1, 0);
  const all = holds ? [...shown.current, ...items] : items;
  shown.current = [...new Map(all.map((item) => [keyOf(item), item])).values()];
  const letGo = (isKept: (item: Item) => boolean) => ((shown.current = shown.current.filter(isKept)), redraw());
  return [shown.current, letGo] as const;
}

/** True from a change of `value` until the reader has had time to notice it. */
export function useIsFresh(value: string): boolean {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled !== value;
}

/** An issue or a plan, as it stood when it was shown. */
export interface Shown {
  id: string;
  version: string;
}

export const keyOfShown = ({ id, version }: Shown) => `${id} ${version}`;

/** What was decided in this tab, in a word, by `keyOfShown`. */
export const decisions = store<Record<string, string | undefined>>({});

export const noteDecision = (shown: Shown, word: string) =>
  decisions.set({ ...decisions.get(), [keyOfShown(shown)]: word });
