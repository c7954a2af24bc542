/** The ways in which a candidate can be nearer to a loss than any before it. */
import { zip } from 'es-toolkit';
import { COUNTED } from '../model/exploration';
import type { ChangedCode } from './changed-code';
import type { PlanNode, Reading } from './compare';
import { grownIn, ratioIn, shareApart, swollenIn } from './differences';
import type { Execution } from './execute';
import { both, type Both } from './lab';
import type { Script } from './script';

/** For each kind, its share of the effort, and by how much a value must rise to be news. Values are in doublings. */
export const KINDS = {
  /** It costs the side more. */
  loss: { effort: 40, step: 0.25 },
  /** The sides work differently, whichever gains. */
  apart: { effort: 14, step: 0.5 },
  /** One function does twice the work or more. That is a trifle of the whole, but may not be on more data. */
  swollen: { effort: 8, step: 0.5 },
  /** The sides expect other rows or costs, or choose other plans. */
  estimate: { effort: 14, step: 0.5 },
  /** A block of the patch has a larger share of the work. */
  changed: { effort: 18, step: 1 },
  /** The same, for any other block of a changed function. */
  beside: { effort: 5, step: 3 },
  /** It is the first of its workload or test to run the patch at all. */
  seed: { effort: 10, step: Infinity },
  /** A loop in a changed function turns more often for each call. */
  heat: { effort: 7, step: 1.5 },
  /** A value comes nearer to a constant that a changed function holds it against. */
  threshold: { effort: 3, step: 1 },
  gain: { effort: 3, step: 0.5 },
  /** It runs a changed function along with another of its file, which may leave it a state that it has not met. */
  along: { effort: 5, step: Infinity },
  /** It runs a function in a changed file, which may be the way to the patch. */
  near: { effort: 0.3, step: Infinity },
};
export type Kind = keyof typeof KINDS;

export interface Signal {
  kind: Kind;
  /** The best candidate is kept for each. */
  key: string;
  value: number;
}

/** Two runs of one build differ by less. */
const NOISE = 0.004;
const LEAST_LOSS = 1.015;
/** From here on, the loss itself leads the way. */
const CLEAR_LOSS = 1.1;
const MOST_SWOLLEN = 3;

export function signalsOf(
  script: Script,
  timed: Both<Execution & Partial<Reading>>,
  code: ChangedCode,
): Signal[] {
  const signals: Signal[] = [];
  const add = (kind: Kind, key: string, amount: number): void =>
    void signals.push({ kind, key: `${kind} ${key}`, value: Math.log2(amount) });
  for (const metric of COUNTED) {
    const ratio = ratioIn({ script, timed }, metric);
    if (ratio > LEAST_LOSS) {
      add('loss', metric === 'elapsed' ? `${metric} ${grownIn(timed)}` : metric, ratio - 1);
    }
    if (1 / ratio > 1.1) add('gain', metric, 1 / ratio - 1);
  }
  if (timed.some(({ ending }) => ending)) return signals;

  const apart = shareApart(timed);
  if (apart > NOISE / 2) add('apart', script.origin, apart);
  const [basePlan, plan] = [timed[0].plan, timed[1].plan];
  if (basePlan && plan) {
    const isOther = basePlan.map(({ name }) => name).join() !== plan.map(({ name }) => name).join();
    // A small difference in a scan is multiplied by every join above it, and is no larger for that.
    const gap = estimateGap(
      ...both([basePlan, plan], (nodes) => nodes.filter(({ name }) => name.includes('Scan'))),
    );
    const overall = estimateGap(basePlan, plan);
    if (isOther) add('estimate', `plan ${script.origin}`, 4);
    else if (gap > NOISE) add('estimate', `scan ${script.origin}`, Math.min(gap, 200));
    else if (overall > NOISE) {
      add('estimate', `above ${script.origin}`, Math.log(1 + Math.min(overall, 200)) / (plan.length / 3));
    }
  }
  for (const [side, { blocks, comparisons, passes }] of timed.entries()) {
    const isAlong = [...blocks.keys()].some((site) => code.watched[side]?.has(site));
    for (const [site, count] of blocks) {
      const watched = code.watched[side]?.get(site);
      if (!watched) {
        add(isAlong ? 'along' : 'near', site.functions[0] ?? '', 1);
        continue;
      }
      add(watched.place || watched.isAtEdge ? 'changed' : 'beside', watched.id, count / passes);
      const turns = count / (blocks.get(watched.entry) ?? count);
      if (turns > 2) add('heat', `${side} ${watched.function} ${watched.place ? watched.id : ''}`, turns);
    }
    for (const [site, { value, constant }] of comparisons) {
      const watched = code.watched[side]?.get(site);
      if (watched && constant >= 8 && constant < 2 ** 28) {
        add('threshold', watched.id, Math.min(value, constant * 2) / constant);
      }
    }
  }
  if (signals.some(({ kind }) => kind === 'changed')) add('seed', script.origin, 1);
  if (nearnessOf(signals) > 0 && ratioIn({ script, timed }, 'elapsed') < CLEAR_LOSS) {
    for (const [name, passes] of swollenIn(timed).slice(0, MOST_SWOLLEN)) {
      add('swollen', name, passes / timed[1].passes);
    }
  }
  return signals;
}

/** To the patch, from 0 to 1. */
export function nearnessOf(signals: Signal[]): number {
  const has = (wanted: Kind): boolean => signals.some(({ kind }) => kind === wanted);
  return has('changed') ? 1 : has('beside') ? 0.4 : 0;
}

/** The largest factor between two nodes of one name, less one. */
function estimateGap(base: PlanNode[], patch: PlanNode[]): number {
  const factor = (a = 1, b = 1): number => Math.max(a + 1, b + 1) / Math.min(a + 1, b + 1);
  const pairs = [
    ...zip(base, patch).slice(0, 1),
    ...base.slice(0, 50).map((node) => [node, patch.find(({ name }) => name === node.name)] as const),
  ];
  return (
    Math.max(
      1,
      ...pairs.flatMap(([a, b]) => (a && b ? [factor(a.rows, b.rows), factor(a.cost, b.cost)] : [])),
    ) - 1
  );
}
