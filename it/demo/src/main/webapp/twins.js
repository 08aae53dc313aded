import { $, element } from './dom.js';

// A visit to a full pool lasts a second, so this pace stays within the browser's six connections.
const VISIT_EVERY_MS = 500;
const CHART_VISITS = 60;
const CHART_TOP_MS = 1000;
const SLOW_MS = 250;

const call = (path, method) => fetch(`twins/${path}`, { method, cache: 'no-store' });

function addSide(name, title) {
  const card = $('twin').content.firstElementChild.cloneNode(true);
  const part = key => card.querySelector(`[data-part=${key}]`);
  part('title').textContent = title;
  part('chart').append(...Array.from({ length: CHART_VISITS }, () => element('i')));
  $('twins').append(card);
  return { name, part, failures: 0 };
}

/** Opens the product page as a shopper would, and adds a bar for the time that it took. */
async function visit(side) {
  const { name, part } = side;
  const bar = element('i');
  part('chart').firstChild.remove();
  part('chart').append(bar);

  const start = performance.now();
  const ok = await call(`${name}/product`).then(response => response.ok, () => false);
  const millis = Math.round(performance.now() - start);
  const [outcome, health] = !ok ? ['refused', 'failing'] : millis > SLOW_MS ? ['degraded', 'slow'] : ['allowed', 'healthy'];

  bar.className = part('health').className = part('latency').className = outcome;
  bar.style.height = `${Math.min(100, 100 * millis / CHART_TOP_MS)}%`;
  part('health').textContent = health;
  part('latency').textContent = `${millis} ms`;
  part('failures').textContent = ok ? side.failures : ++side.failures;
}

function showSide({ part }, { pool, exports }) {
  part('use').textContent = `${pool.busy} of ${pool.size} in use, ${pool.waiting} waiting`;
  part('pool').classList.toggle('refused', pool.busy === pool.size);
  part('pool').replaceChildren(...Array.from({ length: pool.size }, (_, i) =>
    element('i', { className: i < pool.busy ? 'busy' : '' })));
  for (const [ending, count] of Object.entries(exports)) part(ending).textContent = count;
}

async function showFlood() {
  try {
    const report = await (await call('flood')).json();
    for (const side of sides) showSide(side, report[side.name]);
    $('flood').ariaPressed = report.secondsLeft > 0;
    $('flood').textContent = report.secondsLeft ? `Stop (${report.secondsLeft} s left)` : 'Hammer both exports';
  } catch {
    $('flood').ariaPressed = false;
    $('flood').textContent = 'No answer. Is the demo still running?';
  }
}

const sides = [addSide('off', 'Weir off'), addSide('on', 'Weir on')];
$('flood').onclick = () => call('flood', $('flood').ariaPressed === 'true' ? 'DELETE' : 'POST').finally(showFlood);
setInterval(() => {
  if (document.hidden || $('twins').hidden) return;
  showFlood();
  sides.forEach(visit);
}, VISIT_EVERY_MS);
showFlood();
