import { change } from './api.js';
import { $, button, el, fillSelect, onSubmit, openDialog, reporting, rows, write } from './dom.js';
import { duration } from './format.js';

const MASTER = 'master-switch';
const LIVES = [['', 'until undone'], ['900', '15 min'], ['3600', '1 hour'], ['28800', '8 hours'], ['86400', '1 day']];

document.querySelectorAll('select.lives').forEach(select => fillSelect(select, LIVES));

export const masterOverride = state => state.overrides.find(({ key }) => key === MASTER);

const undo = key => reporting(() => change('undo', { key }), 'The override is undone.');
const secondsTo = time => (Date.parse(time) - Date.now()) / 1000;

export function overrideList(list) {
  return rows(list, ({ key }) => key, ({ key }) => {
    const [value, about, problem] = [el('b'), el('small'), el('small.refused')];
    const element = el('li.entry',
      el('div', el('div.mono', key.replace(/^rules\./, ''), ' → ', value), about, problem),
      button('small', 'Undo', undo(key)));
    element.dataset.key = key;
    function update(override) {
      const end = override.until ? `${duration(secondsTo(override.until))} left` : 'until undone';
      write(value, override.value);
      write(about, `${end}, by ${override.who}`);
      about.title = `Since ${new Date(override.since).toLocaleString()}`;
      write(problem, override.problem ? `No effect: ${override.problem}` : '');
    }
    return { element, update };
  });
}

/** Switching on asks first. Switching off does not. */
export function masterSwitch() {
  const [toggle, dialog] = [$('#master'), $('#degrade')];
  onSubmit($('form', dialog), async ({ seconds }) => {
    await change('override', { key: MASTER, value: 'degrade', seconds: seconds.value });
    dialog.close();
  });
  return state => {
    const isOn = Boolean(masterOverride(state));
    toggle.disabled = false;
    toggle.setAttribute('aria-checked', isOn);
    toggle.onclick = isOn ? undo(MASTER) : () => openDialog(dialog);
  };
}
