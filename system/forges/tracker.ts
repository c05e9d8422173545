import type { ForgeKind } from '../../domain/landing/forge.js';
import type { Attachment, Ticket, TicketSummary } from '../../domain/landing/ticket.js';

export type Download = { kind: 'file'; content: Buffer } | { kind: 'too_large' } | { kind: 'missing' };

/**
 * The tickets of one repository, which never include its pull requests. As with a `Forge`, each call makes one try and
 * reads all pages, every write is safe to repeat, and whatever goes wrong is a `ForgeError`. Labels match in any case.
 */
export interface Tracker {
  kind: ForgeKind;
  login(): Promise<string>;
  mayWrite(login: string): Promise<boolean>;
  hasLabel(label: string): Promise<boolean>;
  /** The open ones, oldest first. */
  labelled(label: string): Promise<TicketSummary[]>;
  /**
   * The numbers of the tickets that were opened, edited, labelled, commented on, closed or reopened since the call that
   * gave `cursor`, each change at least once. When none was, it costs one request. Without a cursor it gives only a
   * cursor for now. A deletion is not listed.
   */
  changedSince(cursor?: string): Promise<{ numbers: number[]; cursor: string }>;
  /** By number or URL. Nothing if it was deleted or moved, is a pull request, or belongs to another repository. */
  read(ticket: number | string): Promise<Ticket | undefined>;
  /** Stops reading at the limit. */
  download(attachment: Pick<Attachment, 'url'>, bytes: number): Promise<Download>;
  /** Writes the comment with this `key` once, and from then on edits it when the text differs. */
  comment(number: number, key: string, text: string): Promise<void>;
  close(number: number): Promise<void>;
}
