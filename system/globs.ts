import picomatch from 'picomatch';

/** The files that any of the globs matches. A folder's name covers all that is in it. */
export function touched(files: string[], globs: string[]): string[] {
  const patterns = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  const matches = picomatch([...patterns, ...patterns.map((glob) => `${glob}/**`)], { dot: true, nocase: true });
  return files.filter((file) => matches(file));
}
