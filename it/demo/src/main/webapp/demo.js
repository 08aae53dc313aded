import { $, element } from './dom.js';
import './twins.js';

const BURST = 12;
const STREAM_PER_SECOND = 4;
const CHART_SECONDS = 30;
const SHOWN_HEADERS = [
  'Weir-Fallback', 'Retry-After',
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
    return describe(comment, { name, method, path, file: 'WEB-INF/weir.yaml', source: `rules:\n${yaml}` });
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
  if (response.headers.has('Weir-Fallback')) return 'degraded';
  return response.ok ? 'allowed' : 'refused';
}

/** A refusal names its wait in Retry-After. Spending the last permit names it in RateLimit. */
function secondsToWait(headers) {
  return Number(headers.get('Retry-After') ?? headers.get('RateLimit')?.match(/;r=0;t=(\d+)/)?.[1] ?? 0);
}

async function send(rule) {
  try {
    const response = await fetch('.' + rule.path, { method: rule.method, cache: 'no-store' });
    const { headers } = response;
    const outcome = outcomeOf(response);
    rule.last = { outcome, headers, status: `${response.status} ${response.statusText}`, body: await response.text() };
    rule.counts[outcome]++;
    rule.recent.push({ outcome, second: second() });
    rule.permitAt = Date.now() + 1000 * secondsToWait(headers);
  } catch {
    rule.last = { outcome: 'refused', status: 'No answer. Is the demo still running?' };
    stopStream();
  }
  showAnswer();
}

/** One after another, so that the last answer to arrive is the last that Weir gave. */
async function burst(rule) {
  for (let i = 0; i < BURST; i++) await send(rule);
}

function startStream() {
  send(selected);
  stream = setInterval(send, 1000 / STREAM_PER_SECOND, selected);
  $('stream').ariaPressed = true;
}

function stopStream() {
  clearInterval(stream);
  stream = undefined;
  $('stream').ariaPressed = false;
}

function select(rule) {
  stopStream();
  selected = rule;
  for (const tab of $('tabs').children) tab.ariaPressed = tab.name === rule.name;
  const view = rule.name === 'export' ? 'twins' : 'limit';
  for (const node of document.querySelectorAll('[data-view]')) node.hidden = node.dataset.view !== view;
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
  const wait = Math.ceil((selected.permitAt - Date.now()) / 1000);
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
$('tabs').append(...rules.map(rule =>
  element('button', { name: rule.name, onclick: () => select(rule) },
    rule.title ?? rule.name, element('small', {}, rule.name))));
$('one').onclick = () => send(selected);
$('burst').onclick = () => burst(selected);
$('stream').onclick = () => (stream ? stopStream() : startStream());
select(rules[0]);
setInterval(showTime, 200);
