// Text only ever reaches the page as text nodes, and the policy forbids any other way.

export const $ = (selector, root = document) => root.querySelector(selector);

/** An element, as el('span.tag.bad', 'open'). */
export function el(name, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

export function button(name, text, onclick) {
  return Object.assign(el(`button.${name}`, text), { type: 'button', onclick });
}

/** Leaves unchanged text alone, so that it can be selected while the page updates. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const drawn = new WeakMap();

/** Replaces an element's children, but only when what they are made from has changed. */
export function redraw(element, source, children) {
  const key = JSON.stringify(source);
  if (drawn.get(element) !== key) element.replaceChildren(...children());
  drawn.set(element, key);
}

export function fillSelect(select, choices) {
  const chosen = select.value;
  redraw(select, choices, () => choices.map(([value, text = value]) => new Option(text, value)));
  if (select.value !== chosen && choices.some(([value]) => value === chosen)) select.value = chosen;
}

/**
 * A function that shows items in a list. A row is made once for each key and then updated, so that
 * it keeps the focus. Rows stay in place under the mouse, or a click could meet the wrong one.
 */
export function rows(list, keyOf, create) {
  const known = new Map();
  return items => {
    const keys = new Set(items.map(keyOf));
    for (const [key, row] of known) {
      if (!keys.has(key)) {
        row.element.remove();
        known.delete(key);
      }
    }
    const isAimedAt = matchMedia('(hover: hover)').matches && list.matches(':hover');
    items.forEach((item, place) => {
      const key = keyOf(item);
      if (!known.has(key)) known.set(key, create(item));
      const { element, update } = known.get(key);
      update(item);
      if (!element.isConnected) list.append(element);
      if (!isAimedAt && list.children[place] !== element) list.insertBefore(element, list.children[place]);
    });
  };
}

export function meter() {
  const fill = el('i');
  const element = el('span.meter', fill);
  const set = (part, whole) => {
    fill.style.width = `${whole > 0 ? Math.min(100, 100 * part / whole) : 100}%`;
    element.classList.toggle('full', part >= whole);
  };
  return { element, set };
}

/** Runs a form's action in the place of its submission, and shows below it why that failed. */
export function onSubmit(form, action) {
  form.onsubmit = async event => {
    event.preventDefault();
    write($('.error', form), '');
    try {
      await action(form.elements, event.submitter);
    } catch (problem) {
      write($('.error', form), problem.message);
    }
  };
}

export function openDialog(dialog) {
  write($('.error', dialog), '');
  $('.close', dialog).onclick = () => dialog.close();
  dialog.showModal();
}

let toastTimer;

export function toast(text, isBad = false) {
  const element = $('#toast');
  // All else lies behind an open dialog.
  ([...document.querySelectorAll('dialog[open]')].pop() ?? document.body).append(element);
  element.textContent = text;
  element.className = isBad ? 'bad' : '';
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => write(element, ''), isBad ? 8000 : 3000);
}

/** Runs a button's action, and says how it went. */
export const reporting = (action, success) => () =>
  action().then(() => toast(success), problem => toast(problem.message, true));
