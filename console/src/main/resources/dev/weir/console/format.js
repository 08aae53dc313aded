const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const exact = whole.format;

export const count = value => (value < 100_000 ? whole : compact).format(value);

export function rate(value) {
  if (value >= 10_000) return compact.format(value);
  return value >= 9.95 ? whole.format(value) : String(Number(value.toFixed(1)));
}

export function duration(seconds) {
  const [size, unit] = [[86_400, 'd'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.max(0, Math.round(seconds / size))} ${unit}`;
}
