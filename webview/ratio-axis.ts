/** An axis of ratios. As in the reports, no factor is below 1, so the title's words give the direction. */
import { judgedMetric } from '../src/model/metrics';
import type { Comparison } from '../src/model/result';
import { inWords } from '../src/report/wording';
import { logAxis, logTicks } from './chart';

/** Round factors on both sides of 1. */
export function ratioTicks(low: number, high: number, most = 6): number[] {
  const [from, to] = [Math.min(low, 1 / high), Math.max(high, 1 / low)];
  const factors = logTicks(from, to, (most * Math.log(to / from)) / Math.log(high / low)).filter(
    (each) => each >= 1,
  );
  return [
    ...factors
      .slice(1)
      .map((each) => 1 / each)
      .reverse(),
    ...factors,
  ].filter((tick) => tick >= low && tick <= high);
}

export function tickText(ratio: number): string {
  return `${Number(Math.max(ratio, 1 / ratio).toPrecision(4))}x`;
}

/** Of an axis on which a gain lies to the right, or up. */
export function gainTitle({ metric }: Comparison): string {
  return `← ${inWords(metric, 'worse')}, ${inWords(metric, 'better')} →`;
}

export function metricTitle({ metric }: Comparison): string {
  return metric === 'elapsed' ? 'Speed' : judgedMetric(metric).label;
}

export function gainAxis(comparison: Comparison, gains: number[], room?: number): object {
  return logAxis(gainTitle(comparison), gains, tickText, room, ratioTicks);
}
