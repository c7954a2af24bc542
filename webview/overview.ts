import { h } from 'jsx-dom';
import { gainOf, leadingVerdict } from '../src/analysis/leading';
import type { Comparison } from '../src/model/result';
import { comparisonLabel } from '../src/report/cases';
import { shortRangeText } from '../src/report/ratios';
import { figureText, intervalText, meanLines, moveOf, verdictLabel } from '../src/report/wording';
import { button, disclosure, section, table, type Child, type View } from './dom';
import { intervalScale } from './interval-rows';
import { gainTitle } from './ratio-axis';

/** A row for each comparison. It is made of elements, so that long names wrap and the keyboard can choose a row. */
export function overview(view: View, chosen: Comparison | undefined): Child {
  const { comparisons, plan } = view.result;
  const [first] = comparisons;
  if (!first || (chosen && comparisons.length < 2)) return undefined;
  const scale = scaleFor(comparisons);
  const rows = comparisons.map((comparison) => {
    const content = rowCells(comparisonLabel(plan, comparison), comparison, scale);
    const id = `row-${comparison.caseId}-${comparison.side}`;
    const row = button(id, content, () => view.select(comparison), `row ${leadingVerdict(comparison)}`);
    row.title = intervalText(comparison);
    row.tabIndex = comparison === (chosen ?? first) ? 0 : -1;
    row.setAttribute('aria-pressed', String(comparison === chosen));
    return row;
  });
  const axis = scale.axis(gainTitle(first));
  const label = 'Choose a case with the arrow keys';
  const list = h(
    'div',
    { id: 'overview', class: 'overview', role: 'group', 'aria-label': label },
    axis,
    rows,
  );
  list.addEventListener('keydown', (event) => {
    const index = comparisons.indexOf(chosen ?? first);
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
      ratioTable('Case', comparisons, (each) => comparisonLabel(plan, each)),
    ),
  );
}

type Scale = ReturnType<typeof intervalScale>;

/** A side that gave other results did another job, so its figure is not drawn. */
export function isValid({ isInvalid }: Comparison): boolean {
  return !isInvalid;
}

export function scaleFor(comparisons: Comparison[]): Scale {
  return intervalScale(comparisons.filter(isValid).map(gainOf));
}

export function rowCells(name: string, comparison: Comparison, scale: Scale): HTMLElement[] {
  const verdict = h('small', {}, verdictLabel(comparison).replace('-', ' '));
  return [
    h('span', { class: 'name' }, name),
    scale.plot(isValid(comparison) ? gainOf(comparison) : { estimate: null, low: null, high: null }),
    h('span', { class: 'value' }, h('span', { class: 'gain' }, figureText(comparison)), verdict),
  ];
}

/** The figures that a chart of these comparisons draws. */
export function ratioTable(
  heading: string,
  comparisons: Comparison[],
  labelOf: (comparison: Comparison) => string,
): HTMLElement {
  const rows = comparisons.map((each) => [
    labelOf(each),
    isValid(each) ? figureText(each) : '-',
    verdictLabel(each),
    isValid(each) ? shortRangeText(moveOf(each)) : '-',
    String(each.pairs),
  ]);
  return table([heading, 'Change', 'Verdict', 'Interval', 'Pairs'], rows);
}
