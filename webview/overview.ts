import { h } from 'jsx-dom';
import { formatRatio } from '../src/model/format';
import type { Comparison } from '../src/model/result';
import { comparisonLabel } from '../src/report/cases';
import { intervalText, meanLines, verdictLabel } from '../src/report/wording';
import { logTicks } from './chart';
import { button, disclosure, section, table, type Child, type View } from './dom';

/** A row for each comparison. It is made of elements, so that long names wrap and the keyboard can choose a row. */
export function overview(view: View, chosen: Comparison): Child {
  const { comparisons, plan } = view.result;
  if (comparisons.length < 2) return undefined;
  const estimates = [1, ...comparisons.map(({ speedup }) => speedup.estimate ?? 1)];
  const bounds = comparisons.flatMap(({ speedup }) => [speedup.low ?? 1, speedup.high ?? 1]);
  // One wild interval must not squeeze all the rest, so it runs off the edge.
  const low = Math.max(Math.min(...estimates, ...bounds), Math.min(...estimates) / 2) / 1.05;
  const high = Math.min(Math.max(...estimates, ...bounds), Math.max(...estimates) * 2) * 1.05;
  const at = (ratio: number): number =>
    (100 * Math.log(Math.min(high, Math.max(low, ratio)) / low)) / Math.log(high / low);
  const mark = (className: string, from: number, to?: number, text?: string): HTMLElement => {
    const style = { left: `${at(from)}%`, width: to === undefined ? '' : `${at(to) - at(from)}%` };
    return h('span', { class: className, style }, text);
  };
  const ticks = logTicks(low, high, 4);

  const rows = comparisons.map((comparison) => {
    const { estimate, low: from, high: to } = comparison.speedup;
    const bar =
      from !== null &&
      to !== null &&
      mark(`bar${from < low ? ' open-left' : ''}${to > high ? ' open-right' : ''}`, from, to);
    const rules = ticks.map((tick) => mark(tick === 1 ? 'rule unity' : 'rule', tick));
    const verdict = h('small', {}, verdictLabel(comparison).replace('-', ' '));
    const content = [
      h('span', { class: 'name' }, comparisonLabel(plan, comparison)),
      h('span', { class: 'plot', 'aria-hidden': 'true' }, rules, bar, mark('dot', estimate ?? 1)),
      h('span', { class: 'value' }, formatRatio(estimate ?? 1), verdict),
    ];
    const id = `row-${comparison.caseId}-${comparison.side}`;
    const row = button(id, content, () => view.select(comparison), `row ${comparison.verdict}`);
    row.title = intervalText(comparison);
    row.tabIndex = comparison === chosen ? 0 : -1;
    row.setAttribute('aria-pressed', String(comparison === chosen));
    return row;
  });
  const axis = h(
    'div',
    { class: 'row axis', 'aria-hidden': 'true' },
    h('span', {}, 'Speedup, log scale'),
    h('span', { class: 'plot' }, ...ticks.map((tick) => mark('tick', tick, undefined, `${tick}x`))),
  );
  const label = 'Choose a case with the arrow keys';
  const list = h(
    'div',
    { id: 'overview', class: 'overview', role: 'group', 'aria-label': label },
    axis,
    rows,
  );
  list.addEventListener('keydown', (event) => {
    const index = comparisons.indexOf(chosen);
    const next =
      rows[{ ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: rows.length - 1 }[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  });

  return section(
    'All cases, worst first',
    list,
    ...meanLines(view.result).map((line) => h('p', { class: 'muted' }, line)),
    disclosure('overview-table', 'Table', () =>
      speedupTable('Case', comparisons, (each) => comparisonLabel(plan, each)),
    ),
  );
}

export function speedupTable(
  heading: string,
  comparisons: Comparison[],
  labelOf: (comparison: Comparison) => string,
): HTMLElement {
  const bound = (ratio: number | null): string => (ratio === null ? '-' : formatRatio(ratio));
  const rows = comparisons.map((each) => [
    labelOf(each),
    verdictLabel(each),
    ...[each.speedup.estimate, each.speedup.low, each.speedup.high].map(bound),
    String(each.pairs),
  ]);
  return table([heading, 'Verdict', 'Speedup', 'Low', 'High', 'Pairs'], rows);
}
