import { $, el, redraw, write } from './dom.js';
import { masterOverride } from './overrides.js';

function light(selector, tone, text) {
  Object.assign($(selector), { className: tone, hidden: false });
  write($(selector), text);
}

function alerts(state) {
  const { store, reload } = state;
  const master = masterOverride(state);
  return [
    master && ['warn', 'The master switch is on.', `All that an enforced rule matches gets its fallback. Switched by ${master.who}.`],
    store.down && ['bad', 'The store is down.', 'Each rule goes by its on-store-failure until the store is back.'],
    store.shared && !state.overridesShared && ['warn', 'Overrides are not shared yet.', 'They apply here, and reach the other nodes when the store answers.'],
    reload.problem && ['bad', 'The rules file is not in force, and the last good rules are.', reload.problem],
    reload.needRestart.length > 0 && ['warn', 'A restart is needed.', `These settings wait for it: ${reload.needRestart.join(', ')}.`],
  ].filter(Boolean);
}

function showAlerts(all) {
  redraw($('#alerts'), all, () => all.map(([tone, title, text]) => el(`p.${tone}`, el('b', title), ' ', text)));
}

export function showHealth(state) {
  const { node, store, reload } = state;
  document.body.classList.remove('stale');
  write($('#application'), node.contextPath || 'console');
  write($('#who'), `Signed in as ${state.who}, on node ${node.host ?? node.id}. Counts run from this node’s start.`);
  light('#link', 'good', 'Live');
  if (!store.shared) light('#store', 'good', 'Counting in memory');
  else light('#store', store.down ? 'bad' : 'good', store.down ? 'Shared store down' : 'Shared store up');
  if (reload.problem) light('#reload', 'bad', 'Rules file refused');
  else light('#reload', reload.watching ? 'good' : 'quiet', reload.watching ? 'Rules file watched' : 'No rules file to watch');
  showAlerts(alerts(state));
  // A scope that the page leaves open is the store's.
  document.querySelectorAll('.scope:empty, .scope.stored').forEach(scope => {
    const isShared = store.shared && !store.down;
    scope.className = `scope stored${isShared ? ' shared' : ''}`;
    write(scope, isShared ? 'all nodes' : 'this node');
  });
}

export function showFailure(problem) {
  document.body.classList.add('stale');
  light('#link', 'bad', 'Not live');
  showAlerts([['bad', 'The figures are not live.', problem.message]]);
}
