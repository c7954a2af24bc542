/** What the counts of instructions say. They are taken apart from the samples, and need only a few. */
import { unique } from '../model/collections';
import { BASE, factsOf } from '../model/facts';
import type { Side } from '../model/plan';
import type { Comparison, HunkReach, InstructionShift } from '../model/result';
import type { Run } from '../model/run';
import type { Amounts } from './metrics';
import { countsIn } from './reach';
import type { Design } from './statistics';

export const MOST_COUNTS = 4;

export function instructionsOf(run: Run, caseId: string, side: string): Amounts {
  const totalsOf = (name: string): number[] =>
    factsOf(run, 'instructions', { caseId, side: name }).map(({ total }) => total);
  const [base, patch] = [totalsOf(BASE), totalsOf(side)];
  return { base: base.slice(0, patch.length), patch: patch.slice(0, base.length) };
}

/** The counts are looked at from the second on, and each look gets an equal share of the error rate. */
export function designOfCounts(design: Design, { base }: Amounts, most: number): Design {
  return { ...design, comparisons: design.comparisons * (most - 1), fixedPairs: base.length };
}

/** `hunks` are those of the side, in its order. */
export function explainInstructions(
  run: Run,
  caseId: string,
  side: Side,
  hunks: HunkReach[],
): Pick<Comparison, 'hunks' | 'instructionsCountedBy' | 'instructionShifts'> {
  const [base, patch] = [BASE, side.name].map(
    (name) => factsOf(run, 'instructions', { caseId, side: name })[0],
  );
  if (!base?.functions || !patch?.functions) return { hunks, instructionsCountedBy: patch?.countedBy };
  const costs = side.changes.flatMap(({ path, oldPath, hunks: inFile }) =>
    inFile.map((hunk) => ({
      added: countsIn(patch.lines?.[path], hunk.newStart, hunk.newCount),
      removed: countsIn(base.lines?.[oldPath], hunk.oldStart, hunk.oldCount),
    })),
  );
  return {
    hunks: hunks.map((hunk, index) => ({ ...hunk, instructions: costs[index] })),
    instructionsCountedBy: patch.countedBy,
    instructionShifts: shiftsBetween(base.functions, patch.functions, base.total),
  };
}

/** The functions whose own instructions changed most, if by a hundredth of a percent of all. */
function shiftsBetween(
  before: Record<string, number>,
  after: Record<string, number>,
  total: number,
): InstructionShift[] {
  const change = ({ base, patch }: InstructionShift): number => Math.abs(patch - base);
  return unique([...Object.keys(before), ...Object.keys(after)])
    .map((name) => ({ function: name, base: before[name] ?? 0, patch: after[name] ?? 0 }))
    .filter((shift) => change(shift) >= total / 10_000)
    .sort((a, b) => change(b) - change(a))
    .slice(0, 10);
}
