import { Chart, type ChartConfiguration, type ChartType, type Scale } from 'chart.js/auto';
import { LineWithErrorBarsController, PointWithErrorBar } from 'chartjs-chart-error-bars';
import { h } from 'jsx-dom';
import { themeColour } from './dom';

Chart.register(LineWithErrorBarsController, PointWithErrorBar);

let charts: { destroy(): void }[] = [];

/** Before each drawing of the page, which may be in another theme. */
export function resetCharts(): void {
  for (const chart of charts) chart.destroy();
  charts = [];
  Chart.defaults.color = themeColour('text');
  Chart.defaults.borderColor = themeColour('grid');
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  // A run may be timing on this machine while we draw.
  Chart.defaults.animation = false;
  Chart.defaults.maintainAspectRatio = false;
  Chart.defaults.plugins.legend.position = 'bottom';
  Object.assign(Chart.defaults.plugins.legend.labels, { usePointStyle: true, boxHeight: 7 });
}

export function chart<T extends ChartType, D>(
  label: string,
  size: 'tall' | 'short' | 'strip',
  configuration: ChartConfiguration<T, D[]>,
): HTMLElement {
  const canvas = h('canvas', { role: 'img', 'aria-label': label });
  // chart.js measures its container, so it must wait until that is in the page.
  queueMicrotask(() => {
    if (canvas.isConnected) charts.push(new Chart(canvas, configuration));
  });
  return h('div', { class: `chart ${size}` }, canvas);
}

/** The first digits of the ticks, for an axis that spans less than this factor. */
const TICK_STEPS: [number, number[]][] = [
  [1.05, [1, 1.005, 1.01, 1.02, 1.03, 9.7, 9.8, 9.9, 9.95]],
  [1.3, [1, 1.02, 1.05, 1.1, 1.2, 8, 9, 9.5, 9.8]],
  [4, [1, 1.2, 1.5, 2, 3, 5, 7]],
  [100, [1, 2, 5]],
];

/** Round values for a logarithmic axis, at most `most` of them. */
export function logTicks(low: number, high: number, most = 6): number[] {
  const steps = TICK_STEPS.find(([span]) => high / low < span)?.[1] ?? [1];
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) {
    const decade = steps.map((step) => Number((step * 10 ** power).toPrecision(4)));
    ticks.push(...decade.filter((tick) => tick >= low && tick <= high));
  }
  const gap = Math.log(high / low) / (most + 1);
  // Thinned outwards from 1, which a ratio's axis must keep.
  const kept: number[] = [];
  for (const tick of ticks.sort((a, b) => Math.abs(Math.log(a)) - Math.abs(Math.log(b)))) {
    if (kept.every((other) => Math.abs(Math.log(tick / other)) >= gap)) kept.push(tick);
  }
  return kept.sort((a, b) => a - b);
}

export function logAxis(
  title: string,
  values: number[],
  format: (value: number) => string,
  room = 1.3,
  ticksOf = logTicks,
): object {
  const [min, max] = [Math.min(...values) / room, Math.max(...values) * room];
  return {
    type: 'logarithmic',
    min,
    max,
    title: { display: true, text: `${title} (log)` },
    afterBuildTicks: (axis: Scale) => void (axis.ticks = ticksOf(min, max).map((value) => ({ value }))),
    ticks: { callback: format },
  };
}
