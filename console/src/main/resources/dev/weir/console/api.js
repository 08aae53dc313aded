// Not relative to the document, whose URL may hold a password, which fetch refuses.
const BASE = new URL('api/', location.origin + location.pathname);

/** Calls the JSON API: with a body as a POST, and else as a GET. */
export async function call(name, body) {
  const post = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(new URL(name, BASE), { ...(body && post), signal: AbortSignal.timeout(10_000) })
    .catch(() => Promise.reject(new Error('The server does not answer.')));
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(answer?.detail ?? `Something other than the console answered, with ${response.status}. Reload the page to sign in again.`);
}

/** Makes a change, and has the page show it at once. */
export async function change(name, body) {
  const answer = await call(name, body);
  dispatchEvent(new Event('changed'));
  return answer;
}
