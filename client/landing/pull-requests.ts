import type { HiveState } from '../../domain/issues/waiting.js';
import { openAmong } from '../../domain/pull-requests/open.js';
import { pullRequestOwners } from '../../ledger/issues/state.js';
import type { Ledger } from '../../ledger/ledger.js';

/** Oldest first. */
export const openPullRequests = (ledger: Ledger, hive: HiveState) => openAmong(pullRequestOwners(ledger), hive);
