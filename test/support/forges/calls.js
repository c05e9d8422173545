// For tests that call a Forge or a Tracker themselves.
import { setTimeout as sleep } from 'node:timers/promises';

/** The ForgeError that a call ends with. */
export async function failure(call) {
  const error = await call.then(
    (value) => ({ value }),
    (error) => error,
  );
  expect(error).toMatchObject({ name: 'ForgeError' });
  return { message: error.message, person: error.person, until: error.until };
}

/** Tries again after a failure that mends by itself, as Temporal would. */
export async function patiently(call, tries = 200) {
  try {
    return await call();
  } catch (error) {
    if (error.person !== false || tries === 0) throw error;
    return sleep(100).then(() => patiently(call, tries - 1));
  }
}
