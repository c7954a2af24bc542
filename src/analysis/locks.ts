/** What the counts of lightweight locks and the looks at wait events say. */
import { isEqual, omit, sortBy } from 'es-toolkit';
import { mean, sum, unique } from '../model/collections';
import { BASE, factsOf } from '../model/facts';
import type { Plan } from '../model/plan';
import type { Run } from '../model/run';
import type { Sample } from '../model/sample';
import type { LockCounts, LockRow, Wait } from '../model/sustained';
import type { Amounts } from './metrics';
import type { Pairs } from './pairs';

export const MOST_LOCK_COUNTS = 6;
/** A lock that is taken less often is one that a session needs as it starts. */
const LEAST_TAKEN = 0.01;

/** The case under which the locks of this one are counted. */
export function lockCaseOf({ cases }: Plan, caseId: string): string {
  const rest = (benchCase: Plan['cases'][number]): object => omit(benchCase, ['id', 'clients']);
  const own = cases.find(({ id }) => id === caseId);
  return (own?.clients && cases.find((each) => isEqual(rest(each), rest(own)))?.id) || caseId;
}

function countsOf(run: Run, caseId: string, side: string): Record<'base' | 'patch', LockCounts[]> {
  const all = factsOf(run, 'locks');
  // Shards that were merged have each counted under a case of their own.
  const counted =
    all.length === 0 || all.some((each) => each.caseId === caseId) ? caseId : lockCaseOf(run.plan, caseId);
  const of = (name: string): LockCounts[] =>
    all.filter((each) => each.caseId === counted && each.side === name).map(({ byLock }) => byLock);
  const [base, patch] = [of(BASE), of(side)];
  return { base: base.slice(0, patch.length), patch: patch.slice(0, base.length) };
}

/** Over all locks, count by count. */
export function lockAmountsOf(run: Run, caseId: string, side: string, field: 'taken' | 'heldNs'): Amounts {
  const { base, patch } = countsOf(run, caseId, side);
  const total = (counts: LockCounts): number => sum(Object.values(counts).map((each) => each[field]));
  return { base: base.map(total), patch: patch.map(total) };
}

export function lockRowsOf(run: Run, caseId: string, side: string): LockRow[] | undefined {
  const counts = countsOf(run, caseId, side);
  if (counts.base.length === 0) return undefined;
  const rows = unique([...counts.base, ...counts.patch].flatMap(Object.keys)).map((lock) => {
    const meanOf = (own: LockCounts[]): LockCounts[string] => ({
      taken: mean(own.map((each) => each[lock]?.taken ?? 0)),
      heldNs: mean(own.map((each) => each[lock]?.heldNs ?? 0)),
    });
    return { lock, base: meanOf(counts.base), patch: meanOf(counts.patch) };
  });
  return sortBy(
    rows.filter(({ base, patch }) => Math.max(base.taken, patch.taken) >= LEAST_TAKEN),
    [
      ({ base, patch }) => -Math.round(Math.abs(patch.taken - base.taken) * 10),
      ({ base, patch }) => -Math.abs(patch.heldNs - base.heldNs),
    ],
  );
}

export function waitsOf(pairs: Pairs): Wait[] | undefined {
  const events = unique([...pairs.base, ...pairs.patch].flatMap(({ waits = {} }) => Object.keys(waits)));
  const shareOf = (samples: Sample[], event: string): number => {
    const looks = (names: string[]): number =>
      sum(samples.flatMap(({ waits = {} }) => names.map((name) => waits[name] ?? 0)));
    return looks([event]) / (looks(events) || 1);
  };
  const waits = events.map((event) => ({
    event,
    base: shareOf(pairs.base, event),
    patch: shareOf(pairs.patch, event),
  }));
  return waits.length > 0 ? sortBy(waits, [({ base, patch }) => -Math.abs(patch - base)]) : undefined;
}
