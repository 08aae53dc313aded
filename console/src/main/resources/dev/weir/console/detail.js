import { call, change } from './api.js';
import { plot } from './chart.js';
import { clientList } from './clients.js';
import { $, el, fillSelect, meter, onSubmit, openDialog, rows, toast, write } from './dom.js';
import { count } from './format.js';
import { overrideList } from './overrides.js';
import { load, overridesOf, showTags, terms } from './rules.js';

const CAUSES = {
  limit: 'Limit used up', ban: 'Banned', 'in-flight': 'Client has too many in flight', busy: 'No free slot',
  breaker: 'Breaker open', load: 'Process overloaded', degraded: 'Switched to degrade', store: 'Store cannot count',
  keys: 'Address has too many keys', uploads: 'No room for the body',
};
const CHOICES = { mode: ['enforce', 'shadow', 'degrade', 'off'], breaker: ['open', 'closed'] };
const EXAMPLES = { concurrency: '8, or auto' };

/** The dialog of one rule, where it is also overridden. */
export function ruleDetail(openClient) {
  const dialog = $('#rule');
  const form = $('form', dialog);
  const draw = plot($('.plot', dialog));
  const showClients = clientList($('.clients', dialog), openClient);
  const showOverrides = overrideList($('.overrides', dialog));
  const showCauses = rows($('.causes', dialog), ([cause]) => cause, ([cause]) => {
    const [times, share] = [el('b'), meter()];
    const update = ([, own, all]) => {
      write(times, count(own));
      share.set(own, all);
    };
    return { element: el('li.ranked.refused', el('div', el('div.pair', CAUSES[cause], times), share.element)), update };
  });
  let history;
  let name;

  const current = () => history.state.rules.find(rule => rule.name === name);

  function show(latest) {
    history = latest;
    if (!dialog.open) return;
    const rule = current();
    if (!rule) return dialog.close();
    write($('h2', dialog), name);
    showTags($('.tags', dialog), rule, history.state);
    const plans = Object.entries(rule.plans ?? {}).map(([plan, limit]) => `${plan}: ${limit}`);
    const bans = rule.bans > 0 && `${count(rule.bans)} banned so far`;
    write($('.terms', dialog), [terms(rule), ...plans, load(rule), bans].filter(Boolean).join(' · '));
    draw(history.rules.get(name));
    showCauses(Object.entries(rule.causes).map(entry => [...entry, rule.refused + rule.degraded]));
    showOverrides(overridesOf(rule, history.state));
    call(`refused?rule=${encodeURIComponent(name)}`).then(
      ({ clients }) => rule.name === name && showClients(clients.slice(0, 4)),
      () => {}); // The page's own call reports a lost connection.
  }

  function offerValue() {
    const { setting: { value: setting }, text, choice } = form.elements;
    const rule = current();
    text.hidden = text.disabled = setting in CHOICES;
    choice.hidden = !text.hidden;
    fillSelect(choice, (CHOICES[setting] ?? []).map(value => [value]));
    if (setting === 'mode') choice.value = rule.mode;
    text.value = { limit: rule.limit, concurrency: rule.slots }[setting] ?? rule.plans?.[setting.slice('plans.'.length)] ?? '';
    text.placeholder = EXAMPLES[setting] ?? '100/min';
  }

  function open(ruleName) {
    name = ruleName;
    const rule = current();
    if (!rule) return;
    const plans = Object.keys(rule.plans ?? {}).map(plan => `plans.${plan}`);
    const settings = ['limit', ...plans, 'concurrency', 'mode', ...(rule.breaker ? ['breaker'] : [])];
    fillSelect(form.elements.setting, settings.map(setting => [setting]));
    form.elements.setting.value = rule.limit ? 'limit' : rule.slots ? 'concurrency' : 'mode';
    offerValue();
    showClients([]);
    openDialog(dialog);
    show(history);
  }

  form.elements.setting.onchange = offerValue;
  onSubmit(form, async ({ setting, text, choice, seconds }) => {
    const value = (text.hidden ? choice : text).value;
    await change('override', { key: `rules.${name}.${setting.value}`, value, seconds: seconds.value });
    toast(`The ${setting.value} of ${name} is now ${value}.`);
  });
  return { show, open };
}
