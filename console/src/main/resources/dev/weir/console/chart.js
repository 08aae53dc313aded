import { el, write } from './dom.js';
import { count, rate } from './format.js';
import { KEPT_MILLIS, OUTCOMES } from './history.js';

const SHORTEST_MILLIS = 20_000;
const TITLES = { allowed: 'Allowed', degraded: 'Degraded', refused: 'Refused', wouldRefuse: 'Would refuse' };

function svg(tag, attributes) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

/** The next number that looks round, as its half does too. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].find(step => step * power >= value);
}

const stacked = (point, layers) => OUTCOMES.slice(0, layers).reduce((sum, outcome) => sum + point[outcome], 0);

/** The outcomes as stacked areas. Drawing returns the scales. */
export function areas() {
  const element = svg('svg', { viewBox: '0 0 1000 100', preserveAspectRatio: 'none', 'aria-hidden': true });
  const layers = OUTCOMES.map(outcome => ({
    area: svg('path', { class: `area ${outcome}` }),
    edge: svg('path', { class: `edge ${outcome}` }),
  }));
  element.append(...layers.map(layer => layer.area), ...layers.map(layer => layer.edge));

  function draw(points, allPoints = points) {
    const end = allPoints.at(-1)?.at ?? 0;
    const span = Math.min(KEPT_MILLIS, Math.max(SHORTEST_MILLIS, end - (allPoints[0]?.at ?? 0)));
    const top = roundUp(Math.max(2, ...points.map(point => 1.04 * stacked(point, OUTCOMES.length))));
    const place = (point, height) =>
      `${(1000 - 1000 * (end - point.at) / span).toFixed(1)},${(99 - 98 * stacked(point, height) / top).toFixed(1)}`;
    layers.forEach(({ area, edge }, i) => {
      const upper = points.map(point => place(point, i + 1));
      const lower = points.map(point => place(point, i)).reverse();
      const has = at => points[at]?.[OUTCOMES[i]] > 0;
      area.setAttribute('d', points.length ? `M${upper.join('L')}L${lower.join('L')}Z` : '');
      // An outcome that does not occur draws no edge over the one below.
      edge.setAttribute('d', upper.map((xy, at) => (at > 0 && (has(at) || has(at - 1)) ? 'L' : 'M') + xy).join(''));
    });
    return { top, span };
  }
  return { element, draw };
}

/** Fills an element with the current rates above a large chart, and returns what draws them. */
export function plot(element) {
  const figures = OUTCOMES.map(outcome => {
    const now = el('b');
    const total = el('small');
    const box = el(`div.figure.${outcome}`, el('span', TITLES[outcome]), el('p', now, ' /s'), total);
    return { outcome, now, total, box };
  });
  const chart = areas();
  const heights = [el('span'), el('span'), el('span', '0')];
  const times = [el('span'), el('span'), el('span', 'now')];
  element.append(
    el('div.figures', ...figures.map(figure => figure.box)),
    el('div.chart', el('div.heights', ...heights), el('div.canvas', chart.element), el('div.times', ...times)));

  return series => {
    for (const { outcome, now, total, box } of figures) {
      const soFar = series.totals?.[outcome] ?? 0;
      write(now, series.points.length ? rate(series.now(outcome)) : '–');
      write(total, `${count(soFar)} in all`);
      box.hidden = outcome === 'wouldRefuse' && soFar === 0;
    }
    const { top, span } = chart.draw(series.points);
    [1, 2].forEach((divisor, i) => {
      write(heights[i], rate(top / divisor));
      write(times[i], `${Math.round(span / divisor / 1000)} s ago`);
    });
  };
}
