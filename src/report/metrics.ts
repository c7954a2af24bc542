import { diffLinesOf } from '../analysis/diff-lines';
import { formatPlace } from '../analysis/exercised';
import { groupBy, unique } from '../model/collections';
import { formatBytes, formatMs, formatNumber } from '../model/format';
import { formatAmount, formatMetric, METRIC_LIST, type JudgedName } from '../model/metrics';
import type { Breakdown, Comparison, MetricComparison, Result } from '../model/result';
import { boundsText, changeText } from './wording';

const DEAREST_LINES = 3;

/** Each with its label, and its name within a sentence. */
export const BREAKDOWN_PARTS: [keyof Breakdown, string, string][] = [
  ['cpuMs', 'CPU', 'CPU'],
  ['readWaitMs', 'Read wait', 'read wait'],
  ['writeWaitMs', 'Write wait', 'write wait'],
  ['otherMs', 'Other', 'other'],
];

/** A label, the base's figure and the side's, for everything that was measured. */
export function metricRows({ base, patch }: Comparison): string[][] {
  const sides = [base, patch];
  const keyed = (field: 'readsBy' | 'vacuum', label: (key: string) => string): string[][] =>
    unique(sides.flatMap((side) => Object.keys(side[field] ?? {}))).map((key) => [
      label(key),
      ...sides.map((side) => (key.endsWith('Bytes') ? formatBytes : formatNumber)(side[field]?.[key] ?? 0)),
    ]);
  return [
    ...[...groupBy(METRIC_LIST, ({ readBy }) => readBy).values()]
      .flat()
      .flatMap(({ name, label }) =>
        label && sides.some((side) => side[name] !== undefined)
          ? [[label, ...sides.map((side) => formatMetric(name, side[name]))]]
          : [],
      ),
    ...keyed('readsBy', (key) => `Reads by ${key}`),
    ...keyed(
      'vacuum',
      (key) =>
        `VACUUM ${key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace('wal', 'WAL')}`,
    ),
  ];
}

/** The metrics with a verdict, but for those that are zero on both sides. The leading one is first. */
export function judgedMetrics({ metric, metrics }: Comparison): [JudgedName, MetricComparison][] {
  return unique([metric, ...Object.keys(metrics)]).flatMap((name): [JudgedName, MetricComparison][] => {
    const compared = metrics[name];
    return compared && (name === metric || compared.base > 0 || compared.patch > 0) ? [[name, compared]] : [];
  });
}

export function amountsText(compared?: MetricComparison): string[] {
  return (['base', 'patch'] as const).map((side) =>
    compared ? formatAmount(compared.unit, compared[side]) : '-',
  );
}

export function verdictRows(comparison: Comparison): string[][] {
  return judgedMetrics(comparison).map(([name, compared]) => [
    metricTitle(name, comparison),
    ...amountsText(compared),
    changeText(compared),
    boundsText(compared) ?? '-',
    compared.verdict,
  ]);
}

export function instructionRows({ instructionShifts = [] }: Comparison): string[][] {
  return instructionShifts.map(({ function: name, base, patch }) => [
    name,
    formatNumber(base),
    formatNumber(patch),
  ]);
}

/** The changed lines that cost the most instructions: each one's place, count and source. */
export function dearestLines({ plan }: Result, { side: name, hunks }: Comparison): string[][] {
  const side = plan.sides.find((each) => each.name === name);
  const costs = (side ? diffLinesOf(side) : []).flatMap((each) => {
    const path = each.isAdded
      ? each.path
      : (side?.changes.find(({ oldPath }) => oldPath === each.path)?.path ?? each.path);
    const count = hunks
      .filter((hunk) => hunk.path === path)
      .map(({ instructions }) => instructions?.[each.isAdded ? 'added' : 'removed'][each.line])
      .find(Boolean);
    return count ? { ...each, count } : [];
  });
  return costs
    .sort((a, b) => b.count - a.count)
    .slice(0, DEAREST_LINES)
    .map(({ path, line, isAdded, code, count }) => [
      `${isAdded ? '' : "the base's "}${formatPlace(path, line)}`,
      formatNumber(count),
      `${isAdded ? '+' : '-'} ${code.trim().replace(/\s+/g, ' ')}`,
    ]);
}

export function profileRows({ profileShifts = [] }: Comparison): string[][] {
  return profileShifts.map((shift) => [shift.function, formatMs(shift.baseMs), formatMs(shift.patchMs)]);
}

/** The parts of a time that has moved are no news. */
export function newsIn(names: JudgedName[]): JudgedName[] {
  return names.filter(
    (name) => !names.includes('elapsed') || !['cpu', 'execution', 'tps', 'program_cpu'].includes(name),
  );
}

/** As the reports name it. Beside a program that is timed, it must be clear whose it is. */
export function metricTitle(name: JudgedName, { metrics }: Comparison): string {
  if (name === 'cpu' && metrics.program_cpu) return 'cpu of server and program';
  return name === 'memory' && metrics.program_memory ? 'server memory' : name;
}
