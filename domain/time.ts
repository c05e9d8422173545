export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const units = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };

/** `90s`, `15m` or `1h30m` in milliseconds. */
export function parseDuration(text: string): number | undefined {
  const compact = text.toLowerCase().replaceAll(' ', '');
  const parts = [...compact.matchAll(/(\d+(?:\.\d+)?)(ms|[smhd])/gy)];
  if (parts.length === 0 || parts.map(([whole]) => whole).join('') !== compact) return undefined;
  return Math.round(parts.reduce((sum, [, size, unit]) => sum + Number(size) * units[unit as keyof typeof units], 0));
}

/** The two largest units: `1h30m`, `45s`. */
export function formatDuration(ms: number): string {
  let rest = Math.max(0, ms < SECOND ? Math.round(ms) : Math.round(ms / SECOND) * SECOND);
  const parts = Object.entries(units).flatMap(([unit, size]) => {
    const whole = Math.floor(rest / size);
    rest -= whole * size;
    return whole > 0 ? [`${whole}${unit}`] : [];
  });
  return parts.slice(0, 2).join('') || '0s';
}

export function isoTime(ms: number): string;
export function isoTime(ms: number | null | undefined): string | null;
export function isoTime(ms: number | null | undefined): string | null {
  return ms == null ? null : new Date(ms).toISOString();
}

/** A delay that doubles with each strike. */
export function backoff(strikes: number, first: number, longest: number): number {
  return Math.min(first * 2 ** Math.max(0, strikes - 1), longest);
}

const DOUBLINGS = 6;

export const growingDelay = (strikes: number, firstMs: number) => backoff(strikes, firstMs, firstMs * 2 ** DOUBLINGS);
