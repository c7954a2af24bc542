import { sortBy } from 'es-toolkit';
import { h } from 'jsx-dom';
import { gainOf, leadingVerdict } from '../src/analysis/leading';
import { formatMs, formatNumber } from '../src/model/format';
import type { Comparison } from '../src/model/result';
import { latencyCurves } from '../src/report/disk';
import { stepText } from '../src/report/wording';
import { chart, logAxis } from './chart';
import { disclosure, section, themeColour, type Child, type View } from './dom';
import { isValid, rowCells, scaleFor, ratioTable } from './overview';
import { gainAxis, gainTitle, metricTitle } from './ratio-axis';

export function latencyCurve({ result }: View, chosen: Comparison): Child {
  const latencyOf = (each: Comparison): number =>
    Math.max(0.01, each.measuredReadLatencyMs ?? each.readDelayMs);
  const asked = latencyCurves(result).find((points) => points.includes(chosen));
  if (!asked) return undefined;
  // Two short delays may be delivered in the other order.
  const curve = sortBy(asked, [latencyOf]);
  const title = `${metricTitle(chosen)} against read latency`;
  const axis = logAxis('Measured read latency in ms', curve.map(latencyOf), formatNumber);
  return section(
    title,
    ratioChart(title, curve, latencyOf, axis),
    disclosure('curve-table', 'Table', () =>
      ratioTable('Read latency', curve, (each) => formatMs(latencyOf(each))),
    ),
  );
}

export function steps({ result }: View, chosen: Comparison): Child {
  const sides = result.plan.sides.flatMap(({ name }) =>
    result.comparisons.filter(({ caseId, side }) => caseId === chosen.caseId && side === name),
  );
  if (sides.length < 2) return undefined;
  const subjectOf = (each: Comparison): string =>
    `${each.side}: ${result.sides.find(({ name }) => name === each.side)?.subject}${each.step ? `; against ${each.step.previous}, ${stepText(each)}` : ''}`;
  const title = 'Each side against the base';
  const scale = scaleFor(sides);
  const rows = sides.map((each) =>
    h('div', { class: `row metric ${leadingVerdict(each)}` }, rowCells(subjectOf(each), each, scale)),
  );
  return section(
    title,
    h('div', { class: 'overview whole' }, scale.axis(gainTitle(chosen)), rows),
    disclosure('steps-table', 'Table', () => ratioTable('Side', sides, subjectOf)),
  );
}

/** `crossings` are marked on the line of no change. */
export function ratioChart(
  title: string,
  points: Comparison[],
  xOf: (point: Comparison) => number,
  x: object,
  crossings: number[] = [],
): HTMLElement {
  const data = points.filter(isValid).map((point) => {
    const { estimate, low, high } = gainOf(point);
    const y = estimate ?? 1;
    return { x: xOf(point), y, yMin: low ?? y, yMax: high ?? y };
  });
  const level = (xs: number[]): typeof data => xs.map((at) => ({ x: at, y: 1, yMin: 1, yMax: 1 }));
  const [colour, barColour, none] = [themeColour('patch'), themeColour('text'), 'transparent'];
  const range = [1, ...data.flatMap(({ y, yMin, yMax }) => [Math.max(yMin, y / 3), Math.min(yMax, y * 3)])];
  const bars = (barsColour: string): object => ({
    errorBarColor: barsColour,
    errorBarWhiskerColor: barsColour,
    errorBarWhiskerSize: 8,
  });
  const datasets = [
    {
      data: level(crossings),
      ...bars(none),
      showLine: false,
      pointStyle: 'rectRot',
      radius: 6,
      backgroundColor: themeColour('bad'),
    },
    { data, ...bars(barColour), borderColor: colour, backgroundColor: colour, borderWidth: 1.5 },
    {
      data: level(points.map(xOf)),
      ...bars(none),
      borderColor: themeColour('muted'),
      borderDash: [4, 4],
      borderWidth: 1,
      radius: 0,
    },
  ];
  return chart(title, 'tall', {
    type: 'lineWithErrorBars',
    data: { datasets },
    options: {
      plugins: { legend: { display: false } },
      scales: { x, y: gainAxis(points[0] as Comparison, range) },
    },
  });
}
