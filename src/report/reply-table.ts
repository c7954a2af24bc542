/** The reply's figures: a row for each comparison, or a grid where two variables make all the difference. */
import table from 'text-table';
import { gainIn, gainOf } from '../analysis/leading';
import { formatBounds, formatNumber, formatRatio } from '../model/format';
import type { Comparison, Result } from '../model/result';
import { inPlannedOrder, labelParts } from './cases';
import { amountsText } from './metrics';
import { verbatim, WIDTH, wrap } from './plain-text';
import { gridOf, seriesOf, type Series } from './series';
import { boundsText, changeText, isUseless, stepText, verdictLabel } from './wording';

const SIGNS: Record<string, string> = {
  faster: '+',
  better: '+',
  slower: '-',
  worse: '-',
  'no-change': '=',
  'small-loss': '-',
  invalid: '!',
};

/** What tells each comparison from the others. One alone is named by its workload. */
export function partsOf({ plan }: Result, comparison: Comparison): string[] {
  const [workload = '', ...rest] = labelParts(plan, comparison);
  const parts = [
    ...(plan.workloads.length > 1 ? [workload] : []),
    ...rest,
    ...(plan.sides.length > 2 ? [comparison.side] : []),
  ];
  return (parts.length > 0 ? parts : [workload]).map(verbatim);
}

/** Without the variables of its series. */
export function titleOf(result: Result, { points, names }: Series): string {
  const [first = [], ...others] = points.map((point) => partsOf(result, point));
  return names.length > 0
    ? first.filter((part) => others.every((parts) => parts.includes(part))).join(', ')
    : '';
}

export function figureLines(result: Result): string[] {
  const grids = seriesOf(result).map((series) => gridLines(result, series));
  const [first] = result.comparisons;
  if (!first) return [];
  if (grids.some((lines) => !lines?.every((line) => line.length <= WIDTH))) return rowLines(result, first);
  const what = first.metric === 'elapsed' ? 'Speedup' : `Gain in ${first.metric}`;
  return [
    ...grids.flatMap((lines) => lines ?? []),
    `${what}: + gain, - loss, = no change, ? undecided, ! other results`,
  ];
}

function gridLines(result: Result, series: Series): string[] | undefined {
  const grid = gridOf(series);
  if (!grid) return undefined;
  const cell = (point?: Comparison): string =>
    point ? `${formatRatio(gainOf(point).estimate ?? 1)} ${SIGNS[verdictLabel(point)] ?? '?'}` : '';
  const rows = [
    [series.names.join(' \\ '), ...grid.columns.map((column) => `${column} .`)],
    ...grid.rows.map((row) => [row, ...grid.columns.map((column) => cell(grid.at(row, column)))]),
  ];
  const [head = '', ...body] = table(
    rows.map((row) => row.map(verbatim)),
    { align: ['l', ...grid.columns.map(() => 'r' as const)] },
  ).split('\n');
  const title = titleOf(result, series);
  return [...(title ? [`${title}:`] : []), head.replace(/ \.(?= |$)/g, '  ').trimEnd(), ...body];
}

function rowLines(result: Result, { metric }: Comparison): string[] {
  const comparisons = inPlannedOrder(result);
  const hasSteps = comparisons.some(({ step }) => step);
  const head =
    metric === 'elapsed' ? ['base ms', 'patch ms', 'speedup'] : ['base', 'patch', metric.slice(0, 12)];
  const cells = [
    [...head, '95% interval', 'verdict', ...(hasSteps ? ['to previous'] : [])],
    ...comparisons.map((each) => [
      ...figuresOf(each),
      verdictLabel(each),
      ...(hasSteps ? [stepText(each)] : []),
    ]),
  ];
  const labels = comparisons.map((each) => partsOf(result, each));
  const widthOf = (lines: string[]): number => Math.max(...lines.map(({ length }) => length));
  const laidOut = (gap: string): string[] => table(cells, { hsep: gap, align: ['r', 'r', 'r'] }).split('\n');
  const whole = labels.map((parts) => parts.join(', '));
  const [heading = '', ...figures] = laidOut(
    widthOf(whole) + 2 + widthOf(laidOut('  ')) <= WIDTH ? '  ' : ' ',
  );
  const room = WIDTH - widthOf([heading, ...figures]) - 1;
  // Where whole labels do not fit, all but their last part heads a group of rows.
  const isGrouped = widthOf(whole) > room;
  const own = labels.map((parts, index) =>
    isGrouped && parts.length > 1 ? ` ${parts.at(-1)}` : (whole[index] ?? ''),
  );
  const groupOf = (index: number): string =>
    isGrouped ? (labels[index]?.slice(0, -1).join(', ') ?? '') : '';
  const width = Math.min(room, widthOf(['', ...own.filter(({ length }) => length <= room)]) + 1);
  const row = (label: string, text = ''): string => `${label.padEnd(width)} ${text}`.trimEnd();
  return [
    row('', heading),
    ...own.flatMap((label, index) => [
      ...(groupOf(index) && groupOf(index) !== groupOf(index - 1) ? wrap(`${groupOf(index)}:`) : []),
      ...(label.length > room ? [...wrap(label), row('', figures[index])] : [row(label, figures[index])]),
    ]),
    ...(hasSteps ? ['A step in brackets is no proven change.'] : []),
  ];
}

function figuresOf({ metric, metrics, base, patch }: Comparison): string[] {
  if (metric !== 'elapsed') {
    const compared = metrics[metric];
    return [
      ...amountsText(compared),
      compared ? changeText(compared) : '-',
      (compared && boundsText(compared)?.replace(' to ', '..')) ?? 'none',
    ];
  }
  const { estimate, low, high } = gainIn(metrics.elapsed);
  const bounds =
    low === null || high === null || isUseless({ low, high })
      ? 'none yet'
      : formatBounds(low, high)
          .map((bound) => bound.slice(0, -1))
          .join('..');
  return [
    formatNumber(base.elapsedMs ?? 0),
    formatNumber(patch.elapsedMs ?? 0),
    formatRatio(estimate ?? 1),
    bounds,
  ];
}
