/** Where a bisection stands and what it needs next, worked out from its steps. So it resumes from any of them. */
import { maxBy, range } from 'es-toolkit';
import type { Bisection, BisectionOutcome, Span, Step, Stretch } from '../model/bisection';
import { sum } from '../model/collections';
import { factsOf, unfinishedCases } from '../model/facts';
import type { Comparison } from '../model/result';
import type { Run } from '../model/run';
import { gainOf, isChange, leadingVerdict } from './leading';

export interface Move extends Span {
  /** Whether `to` has yet to show that it builds and runs. */
  isUntried: boolean;
  confirms: boolean;
  /** The ends' comparison in the case that is bisected. */
  ends: Comparison;
}

/** A span that holds this much of the change, as a logarithm. It is positive in the direction of the ends'. */
type Part = Span & { size: number };

// With more parts than this, the change is not a matter of culprits.
const MOST_PARTS = 3;
const NEARLY_ALL = 0.75;
/** What one half may leave unexplained, as a logarithm, without the other being measured. */
const UNEXPLAINED = 0.01;

export function bisectionOf(run: Run, comparisons: Comparison[]): Bisection & { next?: Move } {
  const commits = run.plan.commits ?? [];
  const ends = maxBy(
    comparisons.filter((each) => isChange(leadingVerdict(each))),
    (each) => Math.abs(logOf(gainOf(each).estimate)),
  );
  const steps = factsOf(run, 'step', { caseId: ends?.caseId }).map(({ type: _type, ...step }) => step);
  const skips = new Set(factsOf(run, 'skip').map(({ place }) => place));
  const found: Omit<Bisection, 'outcome'> = {
    bisectedCase: ends?.caseId,
    culprits: [],
    stretches: [],
    skipped: [...skips].sort((a, b) => a - b).flatMap((place) => commits[place]?.commit ?? []),
    steps,
  };
  if (unfinishedCases(run).length > 0) return { ...found, outcome: 'unfinished' };
  if (!ends) return { ...found, outcome: whyNotBisected(comparisons) };

  const direction = Math.sign(logOf(gainOf(ends).estimate));
  const sizeOf = ({ gain }: Pick<Step, 'gain'>): number => direction * logOf(gain.estimate);
  const mostOf = ({ gain }: Pick<Step, 'gain'>): number =>
    gain.low === null ? Infinity : direction * logOf(direction > 0 ? gain.high : gain.low);
  const moves = ({ verdict }: Step): boolean => verdict === (direction > 0 ? 'better' : 'worse');
  const stepOver = ({ from, to }: Span, confirms = false): Step | undefined =>
    steps.find((step) => step.from === from && step.to === to && !!step.confirmation === confirms);
  const waitFor = ({ from, to }: Span, how: Partial<Move> = {}): Bisection & { next: Move } => ({
    ...found,
    outcome: 'unfinished',
    next: { from, to, ends, isUntried: false, confirms: false, ...how },
  });
  function leave({ from, to, gain }: Step, reason: Stretch['reason']): void {
    const [after = '', until = ''] = [commits[from]?.commit, commits[to]?.commit];
    found.stretches.push({ after, until, commits: to - from, gain, reason });
  }

  const whole = sizeOf({ gain: gainOf(ends) });
  const parts: Part[] = [{ from: 0, to: commits.length - 1, size: whole }];
  let partCount = 1;
  for (const part of parts) {
    const middle = middleOf(part, skips);
    if (middle === undefined) {
      const step = stepOver(part, true);
      if (!step?.confirmation) return waitFor(part, { confirms: true });
      const { gain, speedup, pairs, confirmation } = step;
      const own = commits[part.to];
      if (!moves(step)) leave(step, 'unconfirmed');
      else if (part.to - part.from > 1 || !own) leave(step, 'skipped');
      else found.culprits.push({ ...own, gain, speedup, pairs, ...confirmation });
      continue;
    }
    if (partCount > MOST_PARTS) {
      const step = stepOver(part);
      if (!step) return waitFor(part);
      leave(step, 'undivided');
      continue;
    }

    const [first, second] = [
      { from: part.from, to: middle },
      { from: middle, to: part.to },
    ];
    const early = stepOver(first);
    if (!early) return waitFor(first, { isUntried: true });
    const explainsAll = sizeOf(early) >= part.size * NEARLY_ALL && mostOf(early) >= part.size - UNEXPLAINED;
    if (moves(early) && explainsAll) {
      parts.push({ ...first, size: sizeOf(early) });
    } else if (!moves(early) && mostOf(early) < part.size / 2) {
      // Noise in the halves that hold nothing would add up from step to step, so it is not subtracted.
      parts.push({ ...second, size: part.size - (isChange(early.verdict) ? sizeOf(early) : 0) });
    } else {
      const late = stepOver(second);
      if (!late) return waitFor(second);
      const moving = [early, late].filter(moves);
      parts.push(...moving.map((step) => ({ from: step.from, to: step.to, size: sizeOf(step) })));
      partCount += moving.length === 1 ? 0 : 1;
      for (const step of moving.length === 0 ? [early, late] : []) leave(step, 'undivided');
    }
  }

  const placeOf = (id: string): number => commits.findIndex(({ commit }) => commit === id);
  found.culprits.sort((a, b) => sizeOf(b) - sizeOf(a));
  found.stretches.sort((a, b) => placeOf(a.until) - placeOf(b.until));
  const { culprits, stretches } = found;
  if (culprits.length > 0) return { ...found, outcome: 'found' };
  if (stretches.some(({ reason }) => reason === 'skipped')) return { ...found, outcome: 'narrowed' };
  // It takes proof too: the stretches hold most of the change, and none can hold nearly all.
  const isSpread =
    sum(stretches.map(sizeOf)) > whole / 2 && stretches.every((each) => mostOf(each) < whole * NEARLY_ALL);
  return { ...found, outcome: isSpread ? 'gradual' : 'inconclusive' };
}

function logOf(ratio: number | null): number {
  return Math.log(Math.max(1e-4, Math.min(1e4, ratio ?? 1)));
}

function whyNotBisected(comparisons: Comparison[]): BisectionOutcome {
  const verdicts = comparisons.map(leadingVerdict);
  if (verdicts.includes('invalid')) return 'invalid';
  return verdicts.every((verdict) => verdict === 'no-change') ? 'no-difference' : 'inconclusive';
}

/** Broken commits come in rows, so after each one the next try is as far as can be from all that are known. */
function middleOf({ from, to }: Span, skips: Set<number>): number | undefined {
  const known = [from, to];
  const room = (place: number): number => Math.min(...known.map((each) => Math.abs(place - each)));
  for (;;) {
    const open = range(from + 1, to).filter((place) => !known.includes(place));
    const best = maxBy(open, (place) => room(place) - Math.abs(2 * place - from - to) / (2 * (to - from)));
    if (best === undefined || !skips.has(best)) return best;
    known.push(best);
  }
}
