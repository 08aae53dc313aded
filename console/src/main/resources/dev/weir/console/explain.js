import { call } from './api.js';
import { $, button, el, onSubmit } from './dom.js';

const split = (text, separator) => text.split(separator).map(part => part.trim()).filter(Boolean);

/** Answers which rules a request would meet. */
export function explain(openRule) {
  const form = $('#explain form');
  const output = $('output', form);
  const line = (text, names) =>
    el('p', text, ...names.map(name => button('small.mono', name, () => openRule(name))));

  onSubmit(form, async ({ method, path, address, user, roles, headers }) => {
    output.replaceChildren();
    const { exempt, rules, excepted } = await call('explain', {
      method: method.value,
      path: path.value.trim(),
      address: address.value.trim(),
      user: user.value.trim(),
      roles: split(roles.value, ','),
      headers: split(headers.value, '\n'),
    });
    output.replaceChildren(
      line(exempt ? 'It is exempt from all rules.' : rules.length ? 'It meets' : 'It meets no rule.', rules),
      excepted.length ? line('It is excepted from', excepted) : '');
  });
}
