import { h } from 'jsx-dom';
import { BASE } from '../src/model/facts';
import { formatTimes } from '../src/model/format';
import { judgedMetric } from '../src/model/metrics';
import type { Comparison } from '../src/model/result';
import { amountsText, instructionRows, judgedMetrics, metricRows, verdictRows } from '../src/report/metrics';
import { boundsText, changeText, inWords } from '../src/report/wording';
import { chart } from './chart';
import { disclosure, section, table, themeColour, type Child } from './dom';
import { intervalScale } from './interval-rows';
import { isValid } from './overview';
import { gainAxis } from './ratio-axis';

export function metrics(comparison: Comparison): HTMLElement {
  const { side } = comparison;
  const everything = disclosure('metrics-table', 'Table of all that was measured', () =>
    table(['Mean of a sample', BASE, side], metricRows(comparison)),
  );
  if (!isValid(comparison)) return section('Metrics', everything);
  const judged = judgedMetrics(comparison);
  const scale = intervalScale(judged.map(([, { ratio }]) => ratio));
  const rows = judged.map(([name, compared]) =>
    h(
      'div',
      { class: `row metric ${compared.verdict}`, title: boundsText(compared) ?? 'no interval' },
      h(
        'span',
        { class: 'name' },
        judgedMetric(name).label,
        h('small', {}, amountsText(compared).join(' → ')),
      ),
      scale.plot(compared.ratio),
      h('span', { class: 'value' }, changeText(compared), h('small', {}, compared.verdict.replace('-', ' '))),
    ),
  );
  return section(
    'Metrics',
    h('div', { class: 'overview whole' }, scale.axis('← less, more →'), rows),
    disclosure('verdicts-table', 'Table', () =>
      table(['Metric', BASE, side, 'Change', 'Interval', 'Verdict'], verdictRows(comparison)),
    ),
    everything,
  );
}

export function narrowing(comparison: Comparison): Child {
  const { history, bandPercent, metric } = comparison;
  const last = history?.at(-1);
  if (!isValid(comparison) || !history || !last?.low || !last.high) return undefined;
  const line = (
    label: string,
    values: (number | null)[],
    style: object,
  ): { label: string; data: { x: number; y: number | null }[] } => ({
    label,
    data: history.map(({ pairs }, index) => ({ x: pairs, y: values[index] ?? null })),
    ...{ pointRadius: 0, borderWidth: 1, borderColor: themeColour('patch'), ...style },
  });
  const band = 1 + bandPercent / 100;
  const dashed = { borderColor: themeColour('muted'), borderDash: [4, 4] };
  // The first few intervals are far too wide to draw whole.
  const ends = [Math.min(1 / band, last.low), Math.max(band, last.high)];
  const y = gainAxis(comparison, ends, last.high / last.low);
  const datasets = [
    line(
      'Estimate',
      history.map(({ estimate }) => estimate),
      { borderWidth: 2 },
    ),
    line(
      'Low',
      history.map(({ low }) => low),
      {},
    ),
    line(
      'High',
      history.map(({ high }) => high),
      { fill: '-1', backgroundColor: themeColour('grid') },
    ),
    ...[band, 1 / band].map((edge) =>
      line(
        'No change',
        history.map(() => edge),
        dashed,
      ),
    ),
  ];
  const x = {
    type: 'linear' as const,
    min: history[0]?.pairs,
    max: last.pairs,
    title: { display: true, text: 'Pairs' },
    ticks: { precision: 0 },
  };
  return section(
    'The interval, pair by pair',
    chart('The interval after each number of pairs', 'tall', {
      type: 'line',
      data: { datasets },
      options: { plugins: { legend: { display: false } }, scales: { x, y } },
    }),
    h('p', { class: 'muted' }, 'Between the dashed lines is no change.'),
    disclosure('history-table', 'Table', () =>
      table(
        ['Pairs', 'Estimate', 'At worst', 'At best'],
        history.map(({ pairs, estimate, low, high }) => [
          String(pairs),
          ...[estimate, low, high].map((gain) =>
            formatTimes(gain ?? 1, inWords(metric, 'better'), inWords(metric, 'worse')),
          ),
        ]),
      ),
    ),
  );
}

export function instructions(comparison: Comparison): Child {
  const rows = instructionRows(comparison);
  return (
    rows.length > 0 &&
    section('Instructions', table(['Own instructions that changed most', BASE, comparison.side], rows))
  );
}
