/** The reply's figures: a row for each comparison, or a grid where two variables make all the difference. */
import { maxBy } from 'es-toolkit';
import table from 'text-table';
import { isChange, isLoss } from '../analysis/leading';
import { groupBy, unique } from '../model/collections';
import { cut, formatNumber, plural } from '../model/format';
import type { Comparison, Result } from '../model/result';
import { isSwept } from '../model/sweep';
import { caseParts, inPlannedOrder, partsOf } from './cases';
import type { Forms } from './fitting';
import { amountsText } from './metrics';
import { verbatim, WIDTH, wrap } from './plain-text';
import { inWords, shortRangeText, sizeOf, type Move } from './ratios';
import { crossingsOf, crossingText, gridOf, seriesOf, type Series } from './series';
import { moveOf, stepMoveOf, verdictLabel } from './wording';

/** Beyond this, a reply is as long as its table makes it. */
const MOST_CASES = 10;
const LEAST_LABEL = 6;

/** The shorter forms have only the worst cases. */
export function tableForms(result: Result): Forms {
  const { plan, comparisons } = result;
  // A loss that the table would show is the last to be left out of it.
  const showsLoss = (each: Comparison): boolean =>
    each.isInvalid || isLoss(each) || each.step?.verdict === 'worse';
  const worstFirst = unique([...comparisons.filter(showsLoss), ...comparisons].map(({ caseId }) => caseId));
  function linesOf(count: number): string[] {
    const ids = new Set(worstFirst.slice(0, count));
    const isShown = ({ caseId }: Comparison): boolean => ids.has(caseId);
    const shown = inPlannedOrder(result).filter(isShown);
    const rest = groupBy(
      comparisons.filter((each) => !isShown(each)),
      verdictLabel,
    );
    const tally = [...rest].map(([verdict, own]) => `${own.length} ${verdict}`).join(', ');
    return [
      ...(plan.sides.length > 2 ? sideRows : caseRows)(result, shown),
      ...(tally ? wrap(`and ${plural(worstFirst.length - count, 'more case')}: ${tally}`) : []),
    ];
  }
  if (worstFirst.length === 0) return [[]];
  const grids = seriesOf(result).map((series) => gridLines(result, series));
  const isGrid = plan.sides.length === 2 && grids.every((lines) => lines && widthOf(lines) <= WIDTH);
  const whole = isGrid ? grids.flatMap((lines) => lines ?? []) : linesOf(worstFirst.length);
  const fewer =
    worstFirst.length > MOST_CASES ? [] : worstFirst.slice(1).map((_, index) => linesOf(index + 1));
  return [whole, ...fewer.reverse().filter(({ length }) => length < whole.length)];
}

export function crossingLines(result: Result): string[] {
  return seriesOf(result).flatMap((series) => {
    const title = titleOf(result, series);
    return crossingsOf(series).flatMap((crossing) =>
      wrap(`Crossing${title ? ` (${title})` : ''}: ${crossingText(series, crossing)}`),
    );
  });
}

/** Without the variables of its series. */
function titleOf({ plan }: Result, { points, names }: Series): string {
  const [first = [], ...others] = points.map((point) => partsOf(plan, point));
  return names.length > 0
    ? first.filter((part) => others.every((parts) => parts.includes(part))).join(', ')
    : '';
}

function widthOf(lines: string[]): number {
  return lines.reduce((most, { length }) => Math.max(most, length), 0);
}

/** Only a change has a figure. */
function resultCell(move: Move, label = inWords(move.metric, move.verdict)): string {
  return isChange(move.verdict) ? `${sizeOf(move)} ${label}` : label;
}

function amountsOf({ metric, metrics, base, patch }: Comparison): string[] {
  return metric === 'elapsed'
    ? [base, patch].map(({ elapsedMs = 0 }) => formatNumber(elapsedMs))
    : amountsText(metrics[metric]);
}

/** The interval of an invalid comparison is of two different jobs. */
function cellsOf(comparison: Comparison): string[] {
  const move = moveOf(comparison);
  return [resultCell(move, verdictLabel(comparison)), comparison.isInvalid ? '' : shortRangeText(move)];
}

function gridLines(result: Result, series: Series): string[] | undefined {
  const grid = gridOf(series);
  if (!grid) return undefined;
  const cell = (point?: Comparison): string => (point && cellsOf(point)[0]) ?? '';
  const rows = [
    [series.names.join(' \\ '), ...grid.columns],
    ...grid.rows.map((row) => [row, ...grid.columns.map((column) => cell(grid.at(row, column)))]),
  ];
  const { metric } = series.points[0] as Comparison;
  const title = [titleOf(result, series), metric !== 'elapsed' && metric].filter(Boolean).join(', ');
  return [...(title ? wrap(`${title}:`) : []), ...table(rows.map((row) => row.map(verbatim))).split('\n')];
}

function caseRows({ plan }: Result, comparisons: Comparison[]): string[] {
  const { metric } = comparisons[0] as Comparison;
  const head = metric === 'elapsed' ? ['base ms', 'patch ms', 'time'] : ['base', 'patch', cut(metric, 14)];
  const cells = [
    [...head, '95% interval'],
    ...comparisons.map((each) => [...amountsOf(each), ...cellsOf(each)]),
  ];
  const figures = table(cells, { align: ['r', 'r'] }).split('\n');
  const parts = comparisons.map((each) => caseParts(plan, each).map(verbatim));
  const whole = ['', ...parts.map((own) => own.join(', '))];
  const fits = (labels: string[]): boolean => widthOf(labels) + 2 + widthOf(figures) <= WIDTH;
  if (fits(whole)) return withLabels(whole, figures);

  // All but the last part of a label may head a group of rows.
  const groups = ['', ...parts.map((own) => own.slice(0, -1).join(', '))];
  const last = ['', ...parts.map((own) => `${own.length > 1 ? ' ' : ''}${own.at(-1)}`)];
  const begins = (index: number): boolean => !!groups[index] && groups[index] !== groups[index - 1];
  if (fits(last) && 2 * groups.filter((_, index) => begins(index)).length <= comparisons.length) {
    return withLabels(last, figures).flatMap((row, index) =>
      begins(index) ? [...wrap(`${groups[index]}:`), row] : row,
    );
  }
  const fewer = cells.map((row) => row.toSpliced(1, 1));
  return withLabels(whole, table(fewer, { align: ['r'] }).split('\n'));
}

/** Under each case, its sides against the base and against the one before. */
function sideRows({ plan }: Result, comparisons: Comparison[]): string[] {
  const { metric } = comparisons[0] as Comparison;
  const cells = comparisons.map((each) => {
    const step = stepMoveOf(each);
    return [
      amountsOf(each)[1] ?? '',
      cellsOf(each).join(' '),
      step ? `${resultCell(step)} ${shortRangeText(step)}` : '',
    ];
  });
  const head = [metric === 'elapsed' ? 'ms' : cut(metric, 8), 'vs base, 95% interval', 'vs the one before'];
  // The sides of one swept setting are told apart by its values.
  const [, swept = ''] = /^([^=]+=)[^=]*$/.exec(plan.sides.find(isSwept)?.name ?? '') ?? [];
  const names = comparisons.map(
    ({ side }) => ` ${verbatim(side.startsWith(swept) ? side.slice(swept.length) : side)}`,
  );
  const [heading = '', ...rows] = withLabels(
    ['', ...names],
    table([head, ...cells], { align: ['r'] }).split('\n'),
  );
  const titleOfCase = (first: Comparison): string => {
    const longest = maxBy(
      comparisons.filter(({ caseId }) => caseId === first.caseId),
      ({ pairs }) => pairs,
    );
    const base = `${swept && `, by ${swept.slice(0, -1)}`} (base ${amountsOf(longest ?? first)[0]}${metric === 'elapsed' ? ' ms' : ''}):`;
    const [label] = shortened(
      [verbatim(caseParts(plan, first).join(', '))],
      Math.max(LEAST_LABEL, WIDTH - base.length),
    );
    return cut(label + base, WIDTH);
  };
  return [
    heading,
    ...comparisons.flatMap((each, index) => [
      ...(each.caseId === comparisons[index - 1]?.caseId ? [] : [titleOfCase(each)]),
      rows[index] ?? '',
    ]),
  ];
}

function withLabels(labels: string[], figures: string[]): string[] {
  const short = shortened(labels, Math.max(LEAST_LABEL, WIDTH - 2 - widthOf(figures)));
  const width = widthOf(short);
  return short.map((label, index) => cut(`${label.padEnd(width)}  ${figures[index]}`.trimEnd(), WIDTH));
}

/** Each loses its middle, at a place that keeps as many of them apart as any does. */
function shortened(labels: string[], room: number): string[] {
  const keeping = (head: number): string[] =>
    labels.map((label) =>
      label.length > room
        ? `${label.slice(0, head)}…${label.slice(label.length - (room - 1 - head))}`
        : label,
    );
  const heads = Array.from({ length: room }, (_, head) => head);
  const best = maxBy(heads, (head) => unique(keeping(head)).length - Math.abs(head / room - 0.5));
  return keeping(best ?? 0);
}
