import { listSome } from '../text.js';

/** What `init` and `doctor` say is guarded. */
export const guardedText = (guarded: string[]) =>
  `${guarded.length > 0 ? `${listSome(guarded, 20)}; also ` : ''}new settings of runners, linters and CI, and deleted or skipped tests`;
