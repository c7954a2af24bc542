import { attempt } from 'es-toolkit';
import { workloadOfCase } from '../../model/facts';
import type { Result } from '../../model/result';
import { scriptOf } from '../../store/script';
import { parseWorkload } from '../../workload/parse';

/** Each takes a reading of its workload. */
const MOST_SCRIPTS = 10;

/** By the case's id, for the worst cases that lose and that bring no script of their own. */
export function scriptsOfLosses(result: Result): Record<string, string> {
  const losing = result.comparisons.filter(
    ({ losses, isInvalid, reproducer, final }) => final && !reproducer && (isInvalid || losses.length > 0),
  );
  return Object.fromEntries(
    losing.slice(0, MOST_SCRIPTS).flatMap(({ caseId }) => {
      // An imported run may hold a workload that this version refuses.
      const [, script] = attempt(() => timesStatements(result, caseId) && scriptOf(result, caseId));
      return script ? [[caseId, script]] : [];
    }),
  );
}

/** psql cannot show what pgbench or a program lost. */
function timesStatements(result: Result, caseId: string): boolean {
  const file = workloadOfCase(result, caseId);
  return !!file && parseWorkload(file).queries.every(({ measure }) => measure.length > 0);
}
