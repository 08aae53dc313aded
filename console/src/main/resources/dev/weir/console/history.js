export const OUTCOMES = ['allowed', 'degraded', 'refused', 'wouldRefuse'];
export const KEPT_MILLIS = 120_000;

const none = at => ({ at, allowed: 0, degraded: 0, refused: 0, wouldRefuse: 0 });

/** The counts of a rule, or of all, and the rates that the page has seen. */
class Series {
  totals = null;
  points = [];

  add(at, totals, gained, seconds) {
    this.totals = totals;
    if (!gained) return;
    const point = none(at);
    OUTCOMES.forEach(outcome => point[outcome] = gained[outcome] / seconds);
    this.points.push(point);
    while (this.points[1]?.at < at - KEPT_MILLIS) this.points.shift();
  }

  /** The mean of the last few rates, which is steady enough to read. */
  now(outcome, points = 3) {
    const last = this.points.slice(-points);
    return last.reduce((sum, point) => sum + point[outcome], 0) / (last.length || 1);
  }
}

/** What one node has answered. The server keeps no history, so an open page costs it no memory. */
export class History {
  all = new Series();
  rules = new Map();
  #at = null;

  add(state) {
    this.state = state;
    this.heardAt = performance.now();
    const at = state.node.millis;
    const seconds = this.#at === null ? Infinity : (at - this.#at) / 1000;
    const before = this.rules;
    this.rules = new Map(state.rules.map(rule => [rule.name, before.get(rule.name) ?? new Series()]));
    // A look straight after a change is too short to give a rate.
    if (seconds < 0.5) return;
    const totals = none(at);
    const gainedByAll = none(at);
    for (const rule of state.rules) {
      const series = this.rules.get(rule.name);
      const gained = none(at);
      for (const outcome of OUTCOMES) {
        gained[outcome] = rule[outcome] - (series.totals ?? rule)[outcome];
        gainedByAll[outcome] += gained[outcome];
        totals[outcome] += rule[outcome];
      }
      series.add(at, rule, series.totals && gained, seconds);
    }
    this.all.add(at, totals, this.all.totals && gainedByAll, seconds);
    this.#at = at;
  }
}
