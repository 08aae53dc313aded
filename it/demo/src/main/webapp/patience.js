const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 16_000;

export const sleep = millis => new Promise(wake => setTimeout(wake, millis));

/** How long to wait: what Retry-After says, or else twice as long after each failure. Jitter only adds. */
export function pause(headers, earlierFailures) {
  const told = 1000 * Number(headers?.get('Retry-After'));
  const millis = told || Math.min(FIRST_BACKOFF_MS * 2 ** earlierFailures, LONGEST_BACKOFF_MS);
  return millis + Math.random() * FIRST_BACKOFF_MS / 2;
}
