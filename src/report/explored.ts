/** The words for an exploration, and for what it found. */
import { formatPlace } from '../analysis/exercised';
import type { Cause, Explored, Growth, Lead } from '../model/exploration';
import { formatDuration, formatRatio, plural } from '../model/format';

type Figures = Omit<Explored, 'confirmed'>;

export function leadText({ ratio, metric, function: name }: Lead): string {
  return `${formatRatio(ratio)} the ${metric === 'elapsed' ? 'work' : metric}${name && `, in ${name}()`}`;
}

function branchesText({ branchesTaken, branchesChanged }: Figures): string[] {
  return branchesChanged > 0 ? [`${branchesTaken} of ${branchesChanged} changed branches taken`] : [];
}

/** While it goes on. */
export function progressText(figures: Figures): string {
  const [best] = figures.best;
  const lead = best ? `best lead ${leadText(best)}` : 'no lead yet';
  return [plural(figures.candidates, 'input'), ...branchesText(figures), lead].join(', ');
}

export function exploredText(explored: Explored): string {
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

export function growthText({ variable, base, patch }: Growth): string {
  const [before, after] = [base, patch].map((exponent) => ORDERS.find(([most]) => exponent <= most)?.[1]);
  return `${before} in ${variable} ${before === after ? 'on both sides' : `on the base, ${after} with the patch`}`;
}

export function causeText({ function: name, path, line, isRemoved, within }: Cause, isGain = false): string {
  const place = `${isRemoved ? "the base's " : ''}${formatPlace(path, line)}`;
  const inside = within === name || within === path ? '' : ` in ${within}()`;
  return `work ${isGain ? 'fell' : 'grew'} most in ${name}(), by way of ${place}${inside}`;
}
