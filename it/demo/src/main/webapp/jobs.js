import { $, element } from './dom.js';
import { pause, sleep } from './patience.js';

const MOST_SHOWN = 6;
let jobs = 0;

/** Lists an export that was answered with 202, and polls for it until it is ready. */
export async function follow(accepted) {
  const state = element('b', { className: 'degraded' }, 'queued');
  $('jobs').append(element('li', {}, `Export ${++jobs} `, state));
  if ($('jobs').children.length > MOST_SHOWN) $('jobs').firstChild.remove();

  let response = accepted;
  let failures = 0;
  while (!response || response.status === 202 || response.status >= 500) {
    await sleep(pause(response?.headers, failures));
    response = await fetch(accepted.headers.get('Location'), { cache: 'no-store' }).catch(() => undefined);
    failures = response?.ok ? 0 : failures + 1;
  }
  [state.className, state.textContent] = response.ok ? ['allowed', 'ready'] : ['refused', 'lost'];
}
