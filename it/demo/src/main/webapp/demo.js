import { $, element } from './dom.js';
import { follow } from './jobs.js';
import { pause, sleep } from './patience.js';
import './twins.js';

const BURST = 12;
const STREAM_PER_SECOND = 4;
const CHART_SECONDS = 30;
const SHOWN_HEADERS = [
  'Weir-Fallback', 'Retry-After', 'Age', 'Cache-Status', 'Location',
  'X-RateLimit-Limit', 'X-RateLimit-Remaining', 'X-RateLimit-Reset',
  'RateLimit-Policy', 'RateLimit',
];

const second = () => Math.floor(Date.now() / 1000);

let selected;
let stream;

/** A rule's tab, which takes its words from a "Title: story" comment, if there is one. */
function describe(comment, rule) {
  const [, title, story] = comment.replace(/\s*(#|\/\/)\s*/g, ' ').match(/ (.*?): (.*)/) ?? [];
  return { ...rule, title, story, counts: { allowed: 0, degraded: 0, refused: 0 }, recent: [], permitAt: 0 };
}

/** Finds each rule in weir.yaml. */
function parseRules(file) {
  const blocks = file.replaceAll('\r', '').matchAll(/^((?:  #.*\n)*)(  ([\w-]+):\n(?:    .*\n?)+)/gm);
  return [...blocks].map(([, comment, yaml, name]) => {
    const [, method = 'GET', path] = yaml.match(/match: (?:([A-Z]+) )?(\S+)/);
    return describe(comment, {
      name, method, path, degrades: yaml.includes('fallback:'),
      file: 'WEB-INF/weir.yaml', source: `rules:\n${yaml}`,
    });
  });
}

/** Finds the annotated method of the JAX-RS resource. */
function parseResource(file) {
  const [, comment, method] = file.replaceAll('\r', '').match(/^((?:  \/\/.*\n)+)([^]*?\n  })/m);
  return describe(comment, {
    name: 'reviews', method: 'POST', path: '/rest/products/canoe/reviews',
    file: 'Reviews.java', source: method.replace(/^  /gm, ''),
  });
}

function outcomeOf(response) {
  if (response.headers.get('Weir-Fallback') === 'proceed' && !response.ok) return 'refused';
  if (response.headers.has('Weir-Fallback') || response.redirected) return 'degraded';
  return response.ok ? 'allowed' : 'refused';
}

function statusOf({ status, statusText, redirected, url, headers }) {
  const line = `${status} ${statusText}`;
  if (redirected) return `${line}, after a redirect to ${new URL(url).pathname}`;
  return headers.has('Age') ? `${line}, ${headers.get('Age')} s old` : line;
}

/** A refusal names its wait in Retry-After. Spending the last permit names it in RateLimit. */
function secondsToWait(headers) {
  return Number(headers.get('Retry-After') ?? headers.get('RateLimit')?.match(/;r=0;t=(\d+)/)?.[1] ?? 0);
}

/** Without cookies, each request is a new visitor to the waiting room, unless it brings a ticket. */
function request(rule, ticket) {
  const password = $('password').checked ? 'paddle' : 'guess';
  return fetch('.' + rule.path, {
    method: rule.method, cache: 'no-store', credentials: 'omit',
    headers: ticket ? { 'Weir-Ticket': ticket } : {},
    body: rule.name === 'login' ? new URLSearchParams({ username: 'ann', password }) : undefined,
  });
}

/** Returns the response, if one came. */
async function send(rule, ticket) {
  try {
    const response = await request(rule, ticket);
    const { headers } = response;
    const outcome = outcomeOf(response);
    const text = await response.text();
    const isPage = headers.get('Content-Type')?.startsWith('text/html');
    rule.last = { outcome, headers, status: statusOf(response), body: isPage ? text.match(/<title>.*/)?.[0] : text };
    rule.counts[outcome]++;
    rule.recent.push({ outcome, second: second() });
    rule.permitAt = Date.now() + 1000 * secondsToWait(headers);
    if (response.status === 202) follow(response);
    return response;
  } catch {
    rule.last = { outcome: 'refused', status: 'No answer. Is the demo still running?' };
  } finally {
    showAnswer();
  }
}

/** One after another, so that the last answer to arrive is the last that Weir gave. */
async function burst(rule) {
  for (let i = 0; i < BURST; i++) await send(rule);
}

/** Asks four times a second until it fails or is told to wait. */
async function startStream() {
  const own = stream = { nextAt: 0 };
  $('stream').ariaPressed = true;
  let response;
  let failures = 0;
  while (stream === own) {
    response = await send(selected, response?.headers.get('Weir-Ticket'));
    const isWelcome = response?.ok && !response.headers.has('Retry-After');
    const millis = isWelcome ? 1000 / STREAM_PER_SECOND : pause(response?.headers, failures);
    failures = response?.ok ? 0 : failures + 1;
    own.nextAt = isWelcome ? 0 : Date.now() + millis;
    await sleep(millis);
  }
}

function stopStream() {
  stream = undefined;
  $('stream').ariaPressed = false;
}

async function switchBackend(method) {
  const response = await fetch(`api/backend?broken=${$('broken').checked}`, { method, cache: 'no-store' });
  $('broken').checked = (await response.json()).broken;
}

function select(rule) {
  stopStream();
  selected = rule;
  for (const tab of document.querySelectorAll('nav button')) tab.ariaPressed = tab.name === rule.name;
  const views = [rule.name, rule.name === 'export' ? 'twins' : 'limit'];
  if (rule.degrades && rule.path.startsWith('/api/')) views.push('backend');
  for (const node of document.querySelectorAll('[data-view]')) node.hidden = !views.includes(node.dataset.view);
  $('route').textContent = `${rule.method} ${rule.path}`;
  $('story').textContent = rule.story;
  $('file').textContent = rule.file;
  $('source').textContent = rule.source;
  showAnswer();
}

function showAnswer() {
  const { outcome = '', status = 'Nothing sent yet.', headers = new Headers(), body } = selected.last ?? {};
  for (const [name, count] of Object.entries(selected.counts)) $(name).textContent = count;
  $('remaining').textContent = headers.has('X-RateLimit-Limit')
    ? `${headers.get('X-RateLimit-Remaining')} of ${headers.get('X-RateLimit-Limit')}`
    : '–';
  $('status').className = outcome;
  $('status').textContent = status;
  $('headers').textContent = SHOWN_HEADERS.filter(name => headers.has(name))
    .map(name => `\n${name}: ${headers.get(name)}`).join('');
  $('body').textContent = body;
  showTime();
}

/** Draws what changes between answers too: the countdown, and the chart with a column for each second. */
function showTime() {
  const wait = Math.ceil(((stream?.nextAt ?? selected.permitAt) - Date.now()) / 1000);
  $('next').textContent = stream ? 'The client asks again' : 'Next permit';
  $('countdown').textContent = wait > 0 ? `in ${wait} s` : 'now';

  const first = second() - CHART_SECONDS + 1;
  selected.recent = selected.recent.filter(answer => answer.second >= first);
  $('chart').replaceChildren(...Array.from({ length: CHART_SECONDS }, (_, column) =>
    element('div', {}, ...selected.recent
      .filter(answer => answer.second === first + column)
      .map(answer => element('i', { className: answer.outcome })))));
}

const read = async path => (await fetch(path)).text();
const rules = [...parseRules(await read('rules')), parseResource(await read('Reviews.java'))];
for (const rule of rules) {
  $(rule.degrades ? 'degrade' : 'protect').append(
    element('button', { name: rule.name, onclick: () => select(rule) },
      rule.title ?? rule.name, element('small', {}, rule.name)));
}
$('join').onclick = () => { $('join').search = Date.now(); }; // or the browser's own copy would skip the queue
$('broken').onchange = () => switchBackend('PUT');
$('one').onclick = () => send(selected);
$('burst').onclick = () => burst(selected);
$('stream').onclick = () => (stream ? stopStream() : startStream());
switchBackend('GET');
select(rules[0]);
setInterval(showTime, 200);
