/** The words and tables for a sustained run, and for one under many clients. */
import textTable from 'text-table';
import { MANY_CORES, mayContend } from '../analysis/locking';
import { known } from '../analysis/timeline';
import { sum, unique } from '../model/collections';
import { lastFact } from '../model/facts';
import { formatBytes, formatNumber, formatPercent, formatSettings, plural } from '../model/format';
import { formatMetric } from '../model/metrics';
import type { Comparison, Result } from '../model/result';
import { WAL_COLUMN, type Columns, type Timeline } from '../model/sustained';
import { fullCaseLabel, inPlannedOrder } from './cases';
import { verbatim } from './plain-text';

/** Fewer looks than a few hundred cannot tell a smaller shift from chance. */
const MOVED_WAIT = 0.05;
/** In acquisitions for one transaction. */
const MOVED_LOCK = 0.05;
const FEW = 2;

export function scalingText({ sampling, clients = 1 }: Comparison): string | undefined {
  const { transactions = 0, settings } = sampling?.sustain ?? {};
  if (!settings) return undefined;
  return `${plural(transactions * clients, 'transaction')} on each side, with upkeep scaled to fit: ${formatSettings(settings).join(', ')}`;
}

/** The same thresholds in a mail's few words. */
export function briefScalingText({ sampling }: Comparison): string | undefined {
  const settings = sampling?.sustain?.settings ?? {};
  const {
    autovacuum_vacuum_scale_factor: factor,
    autovacuum_naptime: nap,
    vacuum_freeze_min_age: age,
  } = settings;
  const checkpoints = [settings.checkpoint_timeout, settings.max_wal_size].filter(Boolean);
  const scaled = [
    factor && `vacuum at ${formatPercent(Number(factor))}`,
    nap && `naptime ${nap}`,
    settings.autovacuum_vacuum_cost_delay && 'no cost delay',
    age && `freeze age ${age}`,
    checkpoints.length > 0 && `checkpoints at ${checkpoints.join(' or ')}`,
  ].filter(Boolean);
  return scaled.length > 0 ? `upkeep was scaled to fit the run (${scaled.join(', ')})` : undefined;
}

function totalOf(columns: Columns, name: string): number {
  return sum(known(columns[name]));
}

function peakOf(columns: Columns, name: string): number {
  return known(columns[name]).reduce((most, value) => Math.max(most, value), 0);
}

/** A label, the base's figure and the side's. */
export function timelineRows({ base, patch }: Timeline): string[][] {
  const figures: Record<string, (columns: Columns) => string> = {
    'tables, at most': (each) => formatBytes(peakOf(each, 'tableBytes')),
    'indexes, at most': (each) => formatBytes(peakOf(each, 'indexBytes')),
    'dead rows, at most': (each) => formatNumber(peakOf(each, 'deadRows')),
    'vacuums, checkpoints': (each) => `${totalOf(each, 'vacuums')}, ${totalOf(each, 'checkpoints')}`,
  };
  return Object.entries(figures).map(([label, figureOf]) => [label, figureOf(base), figureOf(patch)]);
}

/** By record type, over the whole seconds. What differs most comes first. */
export function walRows({ base, patch }: Timeline): string[][] {
  return Object.keys(base)
    .filter((name) => name.startsWith(WAL_COLUMN))
    .map((name) => ({ name, totals: [base, patch].map((each) => totalOf(each, name)) as [number, number] }))
    .sort((a, b) => Math.abs(b.totals[1] - b.totals[0]) - Math.abs(a.totals[1] - a.totals[0]))
    .map(({ name, totals }) => [name.slice(WAL_COLUMN.length), ...totals.map(formatBytes)]);
}

export function waitRows({ waits = [] }: Comparison): string[][] {
  return waits.map(({ event, base, patch }) => [event, formatPercent(base), formatPercent(patch)]);
}

export function lockRows({ locks = [] }: Comparison): string[][] {
  return locks.map(({ lock, base, patch }) => [
    lock,
    ...[base, patch].map(({ taken, heldNs }) => `${Number(taken.toFixed(2))} (${heldNs.toFixed(0)} ns)`),
  ]);
}

/** The short table of a mail. Of the locks and the waits, it has only those that moved. */
export function sustainedLines(comparison: Comparison, mostRows = Infinity): string[] {
  const { series, base, patch, losses, gains, waits = [], locks = [] } = comparison;
  const hasMoved = (metric: string): boolean => [...losses, ...gains].includes(metric);
  const moved = waits.filter(
    (each) => each.event !== 'CPU' && Math.abs(each.patch - each.base) >= MOVED_WAIT,
  );
  const movedLocks = locks.filter(
    (each) =>
      (hasMoved('locks') && Math.abs(each.patch.taken - each.base.taken) >= MOVED_LOCK) ||
      (hasMoved('lock_time') && each === locks[0]),
  );
  const rates = [
    ['transactions a second', ...[base, patch].map(({ tps }) => formatMetric('tps', tps))],
    ['latency, p99', ...[base, patch].map(({ latencyP99Ms }) => formatMetric('latencyP99Ms', latencyP99Ms))],
  ];
  const upkeep = series ? timelineRows(series) : [];
  // What explains the outcome comes first, since a mail may have room for few rows.
  const rows = [
    ...lockRows({ ...comparison, locks: movedLocks.slice(0, FEW) }).map(([lock, ...figures]) => [
      `${lock} lock: taken (held)`,
      ...figures,
    ]),
    ...(series ? (hasMoved('size') ? [...upkeep, ...rates] : [...rates, ...upkeep]) : []),
    ...waitRows({ ...comparison, waits: moved.slice(0, FEW) }).map(([event, ...figures]) => [
      `waiting for ${event}`,
      ...figures,
    ]),
  ];
  if (rows.length === 0) return [];
  return textTable(
    [[comparison.workload.slice(0, 30), 'base', comparison.side.slice(0, 16)], ...rows.slice(0, mostRows)],
    {
      align: ['l', 'r', 'r'],
    },
  )
    .split('\n')
    .map(verbatim);
}

/** The comparisons that differ from this one only in their clients, fewest first. None if there is no other. */
export function clientCurveOf(result: Result, chosen: Comparison): Comparison[] {
  const keyOf = (each: Comparison): string =>
    `${each.side} ${fullCaseLabel({ ...each, clients: undefined })}`;
  const curve = inPlannedOrder(result).filter((each) => each.clients && keyOf(each) === keyOf(chosen));
  return curve.length > 1 ? curve.sort((a, b) => (a.clients ?? 0) - (b.clients ?? 0)) : [];
}

/** Where there were more clients than could run at once, and the patch may make them wait for each other. */
function crowdOf(result: Result): { clients: number; cores: number } | undefined {
  const { cores = MANY_CORES } = lastFact(result, 'machine')?.machine ?? {};
  const counts = unique(result.comparisons.flatMap(({ clients = 1 }) => (clients > 1 ? clients : [])));
  if (counts.length === 0 || cores >= MANY_CORES || !result.plan.sides.some(mayContend)) return undefined;
  return { clients: Math.max(...counts), cores };
}

/** What a curve of clients on this machine could not show. */
export function contentionText(result: Result): string | undefined {
  const crowd = crowdOf(result);
  const remedy = result.comparisons.some(({ locks }) => locks)
    ? '; the counts of locks are what predicts one'
    : '';
  return (
    crowd &&
    `of up to ${crowd.clients} clients, at most ${crowd.cores} ran at once, so a pile-up on many cores could not show in the times${remedy}`
  );
}

export function briefContentionText(result: Result): string | undefined {
  const crowd = crowdOf(result);
  return crowd && `${plural(crowd.cores, 'core')} cannot show a pile-up on many`;
}
