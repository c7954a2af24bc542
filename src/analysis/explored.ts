/** What a run's exploration came to, from its facts. */
import { sortBy, uniqBy } from 'es-toolkit';
import { groupBy, sum } from '../model/collections';
import {
  linesOfScript,
  MOST_SCRIPT_LINES,
  type Explored,
  type Find,
  type Progress,
} from '../model/exploration';
import { factsOf, latestOfEachSide } from '../model/facts';
import type { Comparison } from '../model/result';
import type { Run } from '../model/run';
import { planComparisonsOf } from './query-plans';

const KINDS: Find['kind'][] = ['fault', 'rows', 'loss', 'gain', 'reach'];
const MOST_LOSSES = 3;

/** The latest of each side. */
export function progressOf(run: Pick<Run, 'facts'>): Progress[] {
  return latestOfEachSide(factsOf(run, 'explored'));
}

/** With those in which plans were compared. */
export function secondsExplored(run: Pick<Run, 'facts'>): number {
  return sum([...planComparisonsOf(run), ...progressOf(run)].map(({ seconds }) => seconds));
}

/** It is handed over only for want of a short one. */
function isLong({ reproducer }: Find): boolean {
  return linesOfScript(reproducer) > MOST_SCRIPT_LINES;
}

/** Those that are measured, the gravest first. Of the finds that one changed function leads to, the largest stands for all. */
export function findsOf(run: Pick<Run, 'facts'>): Find[] {
  const finds = factsOf(run, 'found');
  const isOutdone = (find: Find): boolean =>
    isLong(find) &&
    finds.some((other) => other.side === find.side && other.kind === find.kind && !isLong(other));
  const all = sortBy(
    finds.filter((find) => !isOutdone(find)),
    [({ kind }) => KINDS.indexOf(kind), ({ ratio }) => -Math.abs(Math.log(ratio))],
  );
  const apart = uniqBy(all, ({ side, kind, cause }) => [side, kind, kind === 'loss' && cause?.within].join());
  return [...groupBy(apart, ({ side, kind }) => [side, kind].join()).values()].flatMap((same) =>
    same.slice(0, MOST_LOSSES),
  );
}

export function findFor(run: Pick<Run, 'facts'>, workload: string): Find | undefined {
  return factsOf(run, 'found', { workload })[0];
}

/** Whether the samples show what it was found for. */
export function bearsOut({ kind, side }: Find, comparison: Comparison): boolean {
  const { isInvalid, losses, gains } = comparison;
  return side === comparison.side && (isInvalid || (kind === 'gain' ? gains : losses).length > 0);
}

export function exploredIn(run: Run, comparisons: Comparison[]): Explored | undefined {
  const all = progressOf(run);
  if (all.length === 0) return undefined;
  const total = (field: keyof Explored & keyof Progress): number =>
    sum(all.map((each) => Number(each[field])));
  const isConfirmed = (find: Find): boolean =>
    !!find.failure || comparisons.some((each) => each.workload === find.workload && bearsOut(find, each));
  return {
    candidates: total('candidates'),
    leads: total('leads'),
    confirmed: findsOf(run).filter((find) => find.kind !== 'gain' && isConfirmed(find)).length,
    branchesTaken: total('branchesTaken'),
    branchesChanged: total('branchesChanged'),
    seconds: total('seconds'),
    best: sortBy(
      all.flatMap(({ best }) => best),
      [({ ratio }) => -ratio],
    ).slice(0, 3),
  };
}
