import { h } from 'jsx-dom';
import { gainOf, leadingVerdict } from '../src/analysis/leading';
import { formatNumber } from '../src/model/format';
import type { Comparison } from '../src/model/result';
import {
  crossingsOf,
  crossingText,
  curveOf,
  gridOf,
  seriesOf,
  valuesOf,
  type Series,
} from '../src/report/series';
import { figureText, intervalText, verdictLabel } from '../src/report/wording';
import { logAxis } from './chart';
import { button, disclosure, section, type Child, type View } from './dom';
import { isValid, ratioTable } from './overview';
import { metricTitle } from './ratio-axis';
import { ratioChart } from './trends';

/** The chosen comparison among those that differ from it in one variable, or in two. */
export function variables(view: View, chosen: Comparison): Child {
  const series = seriesOf(view.result).find(({ points }) => points.includes(chosen));
  return series && (curve(series, chosen) ?? heatMap(view, series, chosen));
}

function curve(series: Series, chosen: Comparison): Child {
  const points = curveOf(series);
  if (!points) return undefined;
  const [name = ''] = series.names;
  const xs = points.map(({ x }) => x);
  const isWide = Math.min(...xs) > 0 && Math.max(...xs) / Math.min(...xs) >= 10;
  const axis = isWide
    ? logAxis(name, xs, formatNumber)
    : { type: 'linear', title: { display: true, text: name } };
  const crossings = crossingsOf(series);
  const title = `${metricTitle(chosen)} against ${name}`;
  const comparisons = points.map(({ point }) => point);
  return section(
    title,
    ratioChart(
      title,
      comparisons,
      (point) => Number(valuesOf(point)[name]),
      axis,
      crossings.flatMap(({ near }) => near ?? []),
    ),
    ...crossings.map((crossing) =>
      h('p', { class: 'crossing' }, h('strong', {}, 'Crossing: '), crossingText(series, crossing)),
    ),
    disclosure('variable-table', 'Table', () =>
      ratioTable(name, comparisons, (point) => valuesOf(point)[name] ?? ''),
    ),
  );
}

function heatMap(view: View, series: Series, chosen: Comparison): Child {
  const grid = gridOf(series);
  if (!grid) return undefined;
  const sizeOf = (point: Comparison): number => Math.abs(Math.log(gainOf(point).estimate ?? 1));
  const largest = Math.max(0.05, ...series.points.filter(isValid).map(sizeOf));
  function cell(point?: Comparison): HTMLElement {
    if (!point) return h('td', {});
    const content = [
      h('span', { class: 'gain' }, figureText(point)),
      h('small', {}, verdictLabel(point).replace('-', ' ')),
    ];
    const element = button(`cell-${point.caseId}`, content, () => view.select(point), leadingVerdict(point));
    element.title = intervalText(point);
    element.style.setProperty('--heat', `${10 + 35 * Math.min(1, sizeOf(point) / largest)}%`);
    element.setAttribute('aria-pressed', String(point === chosen));
    return h('td', {}, element);
  }
  const head = h(
    'tr',
    {},
    [series.names.join(' \\ '), ...grid.columns].map((text) => h('th', { role: 'columnheader' }, text)),
  );
  const rows = grid.rows.map((row) =>
    h(
      'tr',
      {},
      h('th', { role: 'rowheader' }, row),
      grid.columns.map((column) => cell(grid.at(row, column))),
    ),
  );
  return section(
    `${metricTitle(chosen)} by ${series.names.join(' and ')}`,
    h('div', { class: 'heat' }, h('table', {}, head, rows)),
  );
}
