// What a person said of work that they sent back, so that the next review can start from there.
import type { Issue, Work } from '../../domain/issues/issue.js';
import { documents } from '../documents.js';
import type { Ledger } from '../ledger.js';

export interface Review {
  work?: Work;
  notes: string;
  at: number;
}

const reviews = documents<{ id: string; all: Review[] }>('reviews');

/** Oldest first. */
export const reviewsOf = (ledger: Ledger, issue: string): Review[] => reviews.find(ledger, issue)?.all ?? [];

export function keepReview(ledger: Ledger, { id, progress: { work } }: Issue, notes = ''): void {
  reviews.put(ledger, { id, all: [...reviewsOf(ledger, id), { work, notes, at: Date.now() }] });
}
