const KB = 1024;
const MB = KB * KB;

export const limits = {
  titleCharacters: 500,
  descriptionBytes: 256 * KB,
  attachmentBytes: 25 * MB,
  attachments: 20,
  sourceBytes: 2 * KB,
  noteBytes: 8 * KB,
  notesPerRun: 200,
  resultBytes: MB,
  summaryBytes: 64 * KB,
  questionBytes: 16 * KB,
  commitMessageBytes: 16 * KB,
  /** Of the messages in one prompt, this much is given whole. It is room for the longest single one. */
  messagesBytes: 256 * KB,
  messagesPerPrompt: 50,
  directives: 50,
  directivesBytes: 64 * KB,
  filesPerIssue: 100,
  followUpsPerIssue: 20,
  planIssues: 50_000,
  planBytes: 32 * MB,
  keysPerMapping: 1000,
  nestingDepth: 100,
  settingsBytes: MB,
  swarmAgents: 256,
  candidates: 8,
  logBytes: 10 * MB,
} as const;

export const byteLength = (text: string) => new TextEncoder().encode(text).length;

/** A text that is over the limit ends at it, with a word to say so. */
export function cutTo(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  return read === text.length ? text : `${text.slice(0, read)}… [cut at ${formatBytes(bytes)}]`;
}

export function formatBytes(bytes: number): string {
  const [size, unit] = bytes >= KB * MB ? [KB * MB, 'GB'] : bytes >= MB ? [MB, 'MB'] : [KB, 'KB'];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}
