import { call } from './api.js';
import { plot } from './chart.js';
import { clientDetail, clientList, lookUp } from './clients.js';
import { ruleDetail } from './detail.js';
import { $, fillSelect } from './dom.js';
import { explain } from './explain.js';
import { showFailure, showHealth } from './health.js';
import { History } from './history.js';
import { masterSwitch, overrideList } from './overrides.js';
import { ruleList } from './rules.js';

const LOOK_MILLIS = 1000;
const MILLIS_PER_RULE = 3;
const GONE_MILLIS = 30_000;

// Behind a load balancer several nodes answer, and the counts of each are its own.
const histories = new Map();
const nodes = $('#nodes select');
const shown = () => histories.get(nodes.value);

const openClient = clientDetail(name => shown().state.rules.find(rule => rule.name === name));
const detail = ruleDetail(openClient);
const drawTraffic = plot($('#traffic .plot'));
const showRules = ruleList(detail.open);
const showClients = clientList($('#refused .rows'), openClient);
const showOverrides = overrideList($('#overrides .rows'));
const showLookUp = lookUp(openClient);
const showMaster = masterSwitch();
explain(detail.open);

function keep(state) {
  const { id } = state.node;
  if (!histories.has(id)) histories.set(id, new History());
  histories.get(id).add(state);
  histories.forEach(({ heardAt }, other) => performance.now() - heardAt > GONE_MILLIS && histories.delete(other));
  fillSelect(nodes, [...histories].map(([id, { state }]) => [id, `Node ${state.node.host ?? ''} ${id}`]));
  $('#nodes').hidden = histories.size < 2;
}

function show() {
  const history = shown();
  showHealth(history.state);
  showMaster(history.state);
  drawTraffic(history.all);
  showRules(history);
  showOverrides(history.state.overrides);
  showLookUp(history.state);
  detail.show(history);
}

let timer;
let looks = 0;

async function look() {
  clearTimeout(timer);
  const own = ++looks;
  try {
    const [state, refused] = await Promise.all([call('state'), call('refused')]);
    if (own !== looks) return;
    keep(state);
    show();
    if (refused.node === nodes.value) showClients(refused.clients);
  } catch (problem) {
    if (own !== looks) return;
    // The node that answers next may be this one after a restart.
    histories.forEach(history => history.heardAt = -Infinity);
    showFailure(problem);
  }
  // A page that nobody sees asks nothing, and one with many rules asks less often.
  const pause = Math.max(LOOK_MILLIS, MILLIS_PER_RULE * (shown()?.rules.size ?? 0));
  if (!document.hidden) timer = setTimeout(look, pause);
}

nodes.onchange = show;
addEventListener('changed', look);
document.addEventListener('visibilitychange', () => document.hidden || look());
look();
