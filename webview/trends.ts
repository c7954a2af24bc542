import { formatMs, formatNumber } from '../src/model/format';
import type { Comparison } from '../src/model/result';
import { latencyCurves } from '../src/report/disk';
import { chart, logAxis } from './chart';
import { disclosure, section, themeColour, type Child, type View } from './dom';
import { speedupTable } from './overview';

export function latencyCurve({ result }: View, chosen: Comparison): Child {
  const curve = latencyCurves(result).find((points) => points.includes(chosen));
  if (!curve) return undefined;
  const latencyOf = (each: Comparison): number =>
    Math.max(0.01, each.measuredReadLatencyMs ?? each.readDelayMs);
  const title = 'Speedup against read latency';
  const axis = logAxis('Measured read latency in ms', curve.map(latencyOf), formatNumber);
  return section(
    title,
    speedupChart(title, curve, latencyOf, axis),
    disclosure('curve-table', 'Table', () =>
      speedupTable('Read latency', curve, (each) => formatMs(latencyOf(each))),
    ),
  );
}

export function steps({ result }: View, chosen: Comparison): Child {
  const sides = result.plan.sides.flatMap(({ name }) =>
    result.comparisons.filter(({ caseId, side }) => caseId === chosen.caseId && side === name),
  );
  if (sides.length < 2) return undefined;
  const subjectOf = ({ side }: Comparison): string =>
    `${side}: ${result.sides.find(({ name }) => name === side)?.subject}`;
  const title = 'Each side against the base';
  const axis = {
    type: 'linear',
    min: -0.5,
    max: sides.length - 0.5,
    ticks: { precision: 0, includeBounds: false, callback: (index: number) => sides[index]?.side },
  };
  return section(
    title,
    speedupChart(title, sides, (each) => sides.indexOf(each), axis),
    disclosure('steps-table', 'Table', () => speedupTable('Side', sides, subjectOf)),
  );
}

function speedupChart(
  title: string,
  points: Comparison[],
  xOf: (point: Comparison) => number,
  x: object,
): HTMLElement {
  const data = points.map((point) => {
    const y = point.speedup.estimate ?? 1;
    return { x: xOf(point), y, yMin: point.speedup.low ?? y, yMax: point.speedup.high ?? y };
  });
  const [colour, barColour] = [themeColour('patch'), themeColour('text')];
  const range = [1, ...data.flatMap(({ y, yMin, yMax }) => [Math.max(yMin, y / 3), Math.min(yMax, y * 3)])];
  const line = { borderColor: colour, backgroundColor: colour, borderWidth: 1.5 };
  const bars = { errorBarColor: barColour, errorBarWhiskerColor: barColour, errorBarWhiskerSize: 8 };
  return chart(title, 'tall', {
    type: 'lineWithErrorBars',
    data: { datasets: [{ data, ...line, ...bars }] },
    options: {
      plugins: { legend: { display: false } },
      scales: { x, y: logAxis('Speedup', range, (value) => `${value}x`) },
    },
  });
}
