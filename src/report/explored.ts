/** The words for an exploration, and for what it found. */

import { formatPlace } from '../analysis/exercised';
import { findFor, bearsOut } from '../analysis/explored';
import type { Cause, Explored, Growth, Lead } from '../model/exploration';
import { lastFact } from '../model/facts';
import { formatDuration, formatRatio, plural } from '../model/format';
import type { Comparison, Result } from '../model/result';
import { verbatim } from './plain-text';

type Figures = Omit<Explored, 'confirmed'>;

export function leadText({ ratio, metric, function: name }: Lead): string {
  return `${formatRatio(ratio)} the ${metric === 'elapsed' ? 'work' : metric.replace('_', ' ')}${name && `, in ${name}()`}`;
}

function branchesText({ branchesTaken, branchesChanged }: Figures): string[] {
  return branchesChanged > 0 ? [`${branchesTaken} of ${branchesChanged} changed branches taken`] : [];
}

export function countsText(figures: Figures): string {
  return [plural(figures.candidates, 'input'), ...branchesText(figures)].join(', ');
}

/** While it goes on. */
export function progressText(figures: Figures): string {
  const [best] = figures.best;
  const lead = best ? `best lead ${leadText(best)}` : 'no lead yet';
  return `${countsText(figures)}, ${lead}`;
}

function exploredText(explored: Explored): string {
  const { candidates, seconds, leads, confirmed } = explored;
  const found =
    leads + confirmed > 0 ? `${plural(leads, 'lead')}, ${confirmed || 'none'} confirmed` : 'no lead';
  return [
    `${plural(candidates, 'input')} in ${formatDuration(seconds)}`,
    ...branchesText(explored),
    found,
  ].join('; ');
}

/** By the largest exponent that each stands for. */
const ORDERS: [number, string][] = [
  [0.25, 'constant'],
  [0.75, 'less than linear'],
  [1.3, 'linear'],
  [1.65, 'worse than linear'],
  [2.4, 'quadratic'],
  [Infinity, 'worse than quadratic'],
];

/** As where a plan flips: next to nothing for one doubling, and then a multiple. */
function jumps({ points: [first, second, third] }: Growth, side: 'base' | 'patch'): boolean {
  return !!first && !!second && !!third && second[side] < 1.5 * first[side] && third[side] > 5 * second[side];
}

export function growthText(growth: Growth): string {
  const { variable, points } = growth;
  const [before, after] = (['base', 'patch'] as const).map((side) =>
    jumps(growth, side)
      ? `flat until it jumps past ${points[1]?.value}`
      : ORDERS.find(([most]) => growth[side] <= most)?.[1],
  );
  return `${before} in ${variable} ${before === after ? 'on both sides' : `on the base, ${after} with the patch`}`;
}

export function causeText({ function: name, path, line, isRemoved, within }: Cause, isGain = false): string {
  const place = `${isRemoved ? "the base's " : ''}${formatPlace(path, line)}`;
  const inside = within === name || within === path ? '' : ` in ${within}()`;
  return `Work ${isGain ? 'fell' : 'grew'} most in ${name}(), by way of ${place}${inside}`;
}

/** Why a case that was found loses or gains, and how that grows. */
export function explanationOf(result: Result, { workload, cause, growth, isInvalid }: Comparison): string {
  if (isInvalid) return '';
  const parts = [
    cause && causeText(cause, findFor(result, workload)?.kind === 'gain'),
    growth && `The cost is ${growthText(growth)}`,
  ];
  return parts.flatMap((part) => (part ? `${part}.` : [])).join(' ');
}

/** The cases that were found, and that the samples bore out. Losses come first. */
export function borneOut(result: Result): Comparison[] {
  return result.comparisons.filter((each) => {
    const find = findFor(result, each.workload);
    return each.reproducer && find && bearsOut(find, each);
  });
}

export interface Script {
  title: string;
  /** As they can be pasted. */
  lines: string[];
}

function scriptOf(title: string, text = ''): Script {
  return { title, lines: text.trimEnd().split('\n').map(verbatim) };
}

function isLost({ isInvalid, losses }: Comparison): boolean {
  return isInvalid || losses.length > 0;
}

/** Those that were found and borne out, the gravest first. */
export function lossScripts(result: Result): Script[] {
  const fault = result.failures.find(({ kind, workload }) => kind && findFor(result, workload));
  return [
    ...(fault ? [scriptOf(`${fault.workload}:`, fault.reproducer)] : []),
    ...borneOut(result)
      .filter(isLost)
      .map((each) => scriptOf(`${each.workload}: ${explanationOf(result, each)}`, each.reproducer)),
  ];
}

export function gainScripts(result: Result): Script[] {
  return borneOut(result)
    .filter((each) => !isLost(each))
    .map((each) =>
      scriptOf(`${each.workload}, the largest gain: ${explanationOf(result, each)}`, each.reproducer),
    );
}

export function exploredLines(result: Result): [string, string][] {
  const { explored, plan } = result;
  const reason = lastFact(result, 'unexplored')?.reason;
  const lines: [string, string][] = explored && !plan.explores ? [['Explored', exploredText(explored)]] : [];
  return reason ? [...lines, ['Not explored', reason]] : lines;
}
