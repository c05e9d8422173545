export const verdict = (value: number, most: number, unit: string) =>
  `(target ${most}${unit}, ${value <= most ? 'met' : 'MISSED'})`;

/** Prints a time beside what it is measured against. */
export function ratio(name: string, seconds: number, against: [name: string, seconds: number], target: number): void {
  const times = seconds / against[1];
  const result = `${times.toFixed(2)}× ${verdict(times, target, '×')}`;
  figure(name, `${seconds.toPrecision(3)} s against ${against[1].toPrecision(3)} s for ${against[0]}: ${result}`);
}

export function figure(name: string, text: string): void {
  console.log(`${name.padEnd(44)} ${text}`);
}
