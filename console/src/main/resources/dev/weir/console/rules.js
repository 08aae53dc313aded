import { areas } from './chart.js';
import { $, button, el, meter, redraw, rows, write } from './dom.js';
import { exact, rate } from './format.js';

const PAGE = 20;
const FEW = 10;
const MODES = { shadow: 'shadow', off: 'quiet', degrade: 'warn' };
const BREAKERS = { closed: 'quiet', 'half-open': 'warn', open: 'bad' };

export const overridesOf = (rule, state) => state.overrides.filter(({ key }) => key.startsWith(`rules.${rule.name}.`));

/** Shows what is out of the ordinary about a rule. */
export function showTags(element, rule, state) {
  const tags = [
    rule.mode !== 'enforce' && [MODES[rule.mode], rule.mode],
    rule.breaker && [BREAKERS[rule.breaker], `breaker ${rule.breaker}`],
    rule.breakerClients && ['warn', `open for ${rule.breakerClients} ${rule.breakerClients === 1 ? 'client' : 'clients'}`],
    overridesOf(rule, state).length > 0 && ['info', 'overridden'],
  ].filter(Boolean);
  redraw(element, tags, () => tags.map(([tone, text]) => el(`span.tag.${tone}`, text)));
}

export function terms(rule) {
  const whom = rule.by[0] === 'global' ? 'for everyone' : `by ${rule.by.join(' + ')}`;
  const limits = [rule.limit ?? (rule.plans && 'plans'), rule.messages && `messages ${rule.messages}`].filter(Boolean);
  return limits.length > 0 ? `${limits.join(' and ')} ${whom}` : '';
}

export function load(rule) {
  return [rule.slots && `${rule.inFlight} of ${rule.slots} slots`, rule.waiting && `${rule.waiting} waiting`]
    .filter(Boolean).join(', ');
}

/** The list of rules. Only a page of them is drawn, however many there are. */
export function ruleList(open) {
  const section = $('#rules');
  let history;
  let most = PAGE;

  const showRows = rows($('.rows', section), rule => rule.name, ({ name }) => {
    const [tags, limit, used, spark, slots] = [el('span.tags'), el('span'), el('span'), areas(), meter()];
    const [allowed, degraded, refused] = [el('b.allowed'), el('b.degraded'), el('b.refused')];
    const element = el('li.rule',
      el('div.name', el('div', button('link', name), tags), el('small', limit, slots.element, used)),
      el('div.spark', spark.element),
      el('div.rates', allowed, degraded, refused));
    element.dataset.rule = name;
    element.onclick = () => open(name);

    function update(rule) {
      const series = history.rules.get(name);
      showTags(tags, rule, history.state);
      write(limit, terms(rule));
      write(used, load(rule));
      slots.element.hidden = !rule.slots;
      slots.set(rule.inFlight, rule.slots);
      spark.draw(series.points, history.all.points);
      const last = rule.mode === 'shadow' ? 'wouldRefuse' : 'refused';
      for (const [cell, outcome] of [[allowed, 'allowed'], [degraded, 'degraded'], [refused, last]]) {
        write(cell, rate(series.now(outcome)));
        cell.className = series.now(outcome) > 0 ? outcome : 'idle';
        cell.title = `${outcome === 'wouldRefuse' ? 'would refuse' : outcome} a second; ${exact(rule[outcome])} in all`;
      }
    }
    return { element, update };
  });

  function weight(rule, order) {
    const lately = outcome => history.rules.get(rule.name).now(outcome, 15);
    const trouble = lately('refused') + lately('degraded') + lately('wouldRefuse');
    const busy = trouble + lately('allowed');
    return { written: 0, busy, trouble: trouble + busy / 1e9 }[order];
  }

  function show(latest = history) {
    history = latest;
    const all = history.state.rules;
    const areMany = all.length > FEW;
    const wanted = areMany ? $('#filter').value.trim().toLowerCase() : '';
    const order = areMany ? $('#order').value : 'written';
    const found = all
      .filter(rule => rule.name.toLowerCase().includes(wanted))
      .map(rule => ({ rule, weight: weight(rule, order) }))
      .sort((one, other) => other.weight - one.weight);
    showRows(found.slice(0, most).map(({ rule }) => rule));
    write($('h2 small', section), exact(all.length));
    $('.tools', section).hidden = !areMany;
    $('#more').hidden = found.length <= most;
    write($('#more'), `Show more (${most} of ${exact(found.length)})`);
  }

  $('#filter').oninput = $('#order').onchange = () => {
    most = PAGE;
    show();
  };
  $('#more').onclick = () => {
    most += PAGE;
    show();
  };
  return show;
}
