/** Which cases have a claim on the time, when it is short. */
import { judgedMetric, passesFloor } from '../model/metrics';
import type { Case } from '../model/plan';
import type { Comparison } from '../model/result';
import type { Run } from '../model/run';
import { comparisonsOf } from './analyse';
import { gainIn, gainOf, leadingVerdict } from './leading';
import { openMoves } from './qualify';
import { pairsOf } from './stopping';
import { FIRST_STOP } from './stops';

const [HUGE_IN_TIME, HUGE_IN_AMOUNT] = [2, 1.25];
const MOST_PAIRS = 8;

/** If the time limit ended the sampling of these sides now, would it leave a loss undecided that nobody may miss? */
export function isHugeLossOpen(run: Run, benchCase: Case, sides: string[]): boolean {
  if (sides.every((side) => pairsOf(run, benchCase.id, side).ratios.length >= MOST_PAIRS)) return false;
  const ended = { type: 'case-done' as const, caseId: benchCase.id, seconds: 0, outOfTime: sides };
  return comparisonsOf({ ...run, facts: [...run.facts, ended] }, [benchCase]).some(
    (each) => sides.includes(each.side) && each.losses.length === 0 && looksHuge(each),
  );
}

function looksHuge(comparison: Comparison): boolean {
  const { pairs, metrics } = comparison;
  if (pairs < MOST_PAIRS && (gainOf(comparison).estimate ?? 1) * HUGE_IN_TIME < 1) return true;
  const isWorse = (name: string): boolean => (gainIn(metrics[name]).estimate ?? 1) * HUGE_IN_AMOUNT < 1;
  // Autovacuum makes the amounts of a sustained run vary.
  if (comparison.durationSeconds) return openMoves(comparison).some(isWorse);
  // An amount such as a size hardly varies, so a few pairs decide it.
  return (
    pairs < FIRST_STOP &&
    Object.entries(metrics).some(([name, compared]) => {
      const metric = judgedMetric(name);
      return (
        compared && isWorse(name) && !metric.isTime && passesFloor(metric, compared.base, compared.patch, 0)
      );
    })
  );
}

/** The gain that the case's worst undecided side seems to have, if that is a loss beyond the band. */
export function openLossOf(run: Run, benchCase: Case): number | undefined {
  const gains = comparisonsOf(run, [benchCase])
    .filter((each) => leadingVerdict(each) === 'inconclusive')
    .map((each) => ({ gain: gainOf(each).estimate ?? 1, band: 1 + each.bandPercent / 100 }))
    .flatMap(({ gain, band }) => (gain * band < 1 ? gain : []));
  return gains.length > 0 ? Math.min(...gains) : undefined;
}
