import { call, change } from './api.js';
import { $, button, el, fillSelect, meter, onSubmit, openDialog, redraw, reporting, rows, toast, write } from './dom.js';
import { count, duration, exact } from './format.js';

/** With its limit still used up, the client's next request would bring the next ban. */
async function unban(client) {
  await call('reset', client);
  return change('unban', client);
}

/** The most refused clients, each with a bar against the first. */
export function clientList(list, open) {
  const show = rows(list, ({ rule, id }) => rule + id, ({ rule, id, label }) => {
    const [times, note, share] = [el('b'), el('span.note'), meter()];
    const lift = button('small', 'Unban', reporting(() => unban({ rule, id }), `${label} is unbanned, and its usage reset.`));
    const name = button('link', label, () => open({ rule, id }).catch(problem => toast(problem.message, true)));
    const element = el('li',
      el('div', el('div.pair', name, times), share.element, el('div.pair', el('small', el('span.of', rule), note), lift)));
    element.dataset.rule = rule;
    function update(client) {
      write(times, count(client.times));
      const isShadow = client.mode === 'shadow';
      element.className = `ranked ${isShadow ? 'shadow' : 'refused'}`;
      write(note, isShadow ? 'would be refused' : client.bannedSeconds ? `banned for ${duration(client.bannedSeconds)}` : '');
      lift.hidden = !client.bannedSeconds;
      share.set(client.times, client.most);
    }
    return { element, update };
  });
  return clients => show(clients.map(client => ({ ...client, most: clients[0].times })));
}

/** The dialog of one client. Opening it takes a rule, and the client's id or values. */
export function clientDetail(ruleNamed) {
  const dialog = $('#client');
  const form = $('form', dialog);
  let asked;

  const client = () => ({ ...asked, plan: form.elements.plan.value });

  function usageRow({ limit, used, remaining, resetSeconds }) {
    const share = meter();
    share.set(used, used + remaining);
    const rest = `${exact(remaining)} left${resetSeconds ? `, whole again in ${duration(resetSeconds)}` : ''}`;
    return el('li.usage', el('div.pair', el('span.mono', limit), el('b', `${exact(used)} used`)), share.element, el('small', rest));
  }

  function show({ label, bannedSeconds, usage }) {
    write($('h2', dialog), label);
    write($('.terms', dialog), `Under the rule ${asked.rule}.${label.includes('#') ? ' A hash stands for its key, which may be a secret.' : ''}`);
    $('.tags', dialog).replaceChildren(bannedSeconds ? el('span.tag.bad', `banned for ${duration(bannedSeconds)}`) : '');
    $('.rows', dialog).replaceChildren(...usage.map(usageRow));
    form.elements.unban.hidden = !bannedSeconds;
  }

  onSubmit(form, async ({ seconds }, { value: action }) => {
    show(await (action === 'unban' ? unban(client()) : change(action, { ...client(), seconds: seconds.value })));
  });
  form.elements.plan.onchange = () => call('client', client()).then(show, problem => toast(problem.message, true));

  return async wanted => {
    const answer = await call('client', wanted);
    const rule = ruleNamed(wanted.rule);
    asked = wanted;
    fillSelect(form.elements.plan, [['', 'no plan'], ...Object.keys(rule.plans ?? {}).map(plan => [plan])]);
    form.elements.plan.value = '';
    $('.plan', dialog).hidden = !rule.plans;
    $('.banning', dialog).hidden = rule.bans === undefined;
    show(answer);
    openDialog(dialog);
  };
}

/** The look-up, with a field for each source that the chosen rule counts by. */
export function lookUp(open) {
  const form = $('#lookup form');
  const fields = $('.values', form);
  let rules = [];

  function offerFields() {
    const by = rules.find(({ name }) => name === form.elements.rule.value)?.by ?? [];
    redraw(fields, by, () => by.filter(source => source !== 'global').map(source =>
      el('label.grow', source, Object.assign(el('input.mono'), { required: true, spellcheck: false, autocapitalize: 'off' }))));
  }

  form.elements.rule.onchange = offerFields;
  onSubmit(form, ({ rule }) =>
    open({ rule: rule.value, values: [...fields.querySelectorAll('input')].map(input => input.value.trim()) }));
  return state => {
    rules = state.rules.filter(rule => rule.limit || rule.plans || rule.bans !== undefined);
    fillSelect(form.elements.rule, rules.map(({ name }) => [name]));
    offerFields();
  };
}
