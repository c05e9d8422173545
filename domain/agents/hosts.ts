// Other machines that take a project's agent runs.

/** The workflow through which a host calls its home, and the update that it calls with. */
export const hostWorkflow = (project: string, host: string) => `${project}/host/${host}`;
export const RELAY = 'relay';

/** Each checkpoint has a ref of its own, so a host that was given up can overwrite nothing. */
export const checkpointRef = (project: string, path: string) => `refs/hive/${project}/${path}`;

export interface Machine {
  /** Null is the home. */
  id: string | null;
  slots: number;
  runs: number;
}

/** The one that would be least full with one more run. Ties go to the earlier. */
export function roomiest(machines: Machine[]): Machine | undefined {
  const fullness = ({ runs, slots }: Machine) => (runs + 1) / slots;
  return machines.toSorted((a, b) => fullness(a) - fullness(b))[0];
}
