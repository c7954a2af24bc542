/** A sustained run's series: a chart for each, all on one time axis. */
import type { ChartDataset, Scale } from 'chart.js';
import { h } from 'jsx-dom';
import { known, thinned } from '../src/analysis/timeline';
import { BASE } from '../src/model/facts';
import { formatAmount, type Unit } from '../src/model/metrics';
import type { Timeline } from '../src/model/sustained';
import { timelineRows, walRows } from '../src/report/sustained';
import { chart } from './chart';
import { disclosure, section, table, themeColour, type Child } from './dom';

/** More would not be seen. */
const MOST_POINTS = 300;
const AXIS_WIDTH = 64;
const SIDES = ['base', 'patch'] as const;
const SHOWN: [column: string, title: string, unit: Unit][] = [
  ['tps', 'Transactions a second', 'number'],
  ['latencyP99Ms', 'Latency, 99th percentile', 'ms'],
  ['tableBytes', 'Tables', 'bytes'],
  ['indexBytes', 'Indexes', 'bytes'],
  ['deadRows', 'Dead rows', 'count'],
  ['walBytes', 'WAL a second', 'bytes'],
  ['writes', 'Writes a second', 'count'],
  ['memoryBytes', "A backend's peak memory", 'bytes'],
];
const EVENTS = [
  ['vacuums', 'vacuum', 'circle'],
  ['checkpoints', 'checkpt', 'triangle'],
] as const;

export function overTime(whole: Timeline | undefined, side: string, note?: string): Child {
  if (!whole || whole.seconds.length === 0) return undefined;
  const timeline = thinned(whole, MOST_POINTS);
  const has = (name: string): boolean => SIDES.some((each) => known(timeline[each][name]).some(Boolean));
  const charts = SHOWN.filter(([name]) => has(name)).map(([name, title, unit]) =>
    h('figure', {}, h('figcaption', {}, title), lines(timeline, name, title, unit)),
  );
  const legend = h(
    'p',
    { class: 'legend' },
    h('span', { class: 'key of-base' }, BASE),
    h('span', { class: 'key of-patch' }, side),
  );
  return section(
    'Over time',
    legend,
    EVENTS.some(([name]) => has(name)) &&
      h('figure', {}, h('figcaption', {}, 'Vacuums and checkpoints'), events(timeline)),
    ...charts,
    note && h('p', { class: 'muted' }, note),
    disclosure('timeline-table', 'Table', () => table(['', BASE, side], timelineRows(whole))),
    disclosure('wal-table', 'WAL by record type', () => table(['Record', BASE, side], walRows(whole))),
  );
}

/** Every chart's own axis is as wide, so that their times line up. */
function scalesFor({ seconds }: Timeline, y: object): object {
  const callback = (value: number): string =>
    (seconds.at(-1) ?? 0) > 600 ? `${Math.round(value / 60)} min` : `${value} s`;
  return {
    x: {
      type: 'linear',
      min: 0,
      max: (seconds.at(-1) ?? 1) * 1.02,
      ticks: { callback, precision: 0, maxRotation: 0, maxTicksLimit: 7, includeBounds: false },
    },
    y: { ...y, afterFit: (axis: Scale) => void (axis.width = AXIS_WIDTH) },
  };
}

function lines(timeline: Timeline, name: string, title: string, unit: Unit): HTMLElement {
  const datasets = SIDES.map((side): ChartDataset<'line', { x: number; y: number | null }[]> => ({
    label: side,
    data: timeline.seconds.map((x, at) => ({ x, y: timeline[side][name]?.[at] ?? null })),
    borderColor: themeColour(side),
    backgroundColor: themeColour(side),
    borderDash: side === 'base' ? [5, 3] : [],
    borderWidth: 1.5,
    pointRadius: timeline.seconds.length > 20 ? 0 : 2,
  }));
  const most = Math.max(...SIDES.flatMap((side) => known(timeline[side][name])));
  // Round numbers of bytes are powers of two.
  const stepSize = unit === 'bytes' ? 2 ** Math.ceil(Math.log2(most / 3)) : undefined;
  const ticks = { maxTicksLimit: 4, stepSize, callback: (value: number) => formatAmount(unit, value) };
  return chart(title, 'short', {
    type: 'line',
    data: { datasets },
    options: {
      plugins: { legend: { display: false } },
      scales: scalesFor(timeline, { beginAtZero: true, ticks }),
    },
  });
}

function events(timeline: Timeline): HTMLElement {
  const datasets = EVENTS.flatMap(([name, label, pointStyle], row) =>
    SIDES.map((side) => ({
      label: `${side}: ${label}`,
      data: timeline.seconds.flatMap((x, at) =>
        timeline[side][name]?.[at] ? { x, y: row + (side === 'base' ? -0.2 : 0.2) } : [],
      ),
      backgroundColor: themeColour(side),
      borderWidth: 0,
      pointRadius: 4,
      pointStyle,
    })),
  );
  const y = {
    min: -0.5,
    max: 1.5,
    reverse: true,
    grid: { display: false },
    afterBuildTicks: (axis: Scale) => void (axis.ticks = [{ value: 0 }, { value: 1 }]),
    ticks: { autoSkip: false, callback: (row: number) => EVENTS[row]?.[1] },
  };
  return chart('When vacuums and checkpoints ran', 'short', {
    type: 'scatter',
    data: { datasets },
    options: { plugins: { legend: { display: false } }, scales: scalesFor(timeline, y) },
  });
}
