/** The cases at which a side failed, which may have no comparison to show for it. */
import { currentFailures } from '../model/facts';
import type { Selection } from '../model/messages';
import type { Failure } from '../model/outcome';
import type { Case } from '../model/plan';
import type { Result } from '../model/result';

export interface FailedCase extends Selection, Pick<Failure, 'kind'> {
  benchCase: Case;
  /** With the signal, if a process died of one. */
  cause: string;
}

type Failing = Pick<Result, 'plan' | 'facts' | 'failures'>;

/** A side's own faults come first. */
export function failedCases(result: Failing): FailedCase[] {
  return currentFailures(result)
    .flatMap(({ caseId, side, message }, index) => {
      const benchCase = result.plan.cases.find(({ id }) => id === caseId);
      const { kind } = result.failures[index] ?? {};
      return benchCase ? { caseId, side, benchCase, kind, cause: causeOf(message) } : [];
    })
    .sort((a, b) => Number(!a.kind) - Number(!b.kind));
}

function causeOf(message: string): string {
  const [first = ''] = message.replace(/^".*?" failed on \S+: /, '').split('\n');
  return /\b(terminated by signal|exited with exit code (?!1\b)).*/.exec(message)?.[0] ?? first;
}

/** What a run shows until the user chooses: the case of its fault, or else its worst comparison. */
export function worstSelection(result: Failing & Pick<Result, 'comparisons'>): Selection {
  const { plan, comparisons } = result;
  const { caseId = plan.cases[0]?.id ?? '', side = plan.sides.at(-1)?.name ?? '' } =
    failedCases(result).find(({ kind }) => kind) ?? comparisons[0] ?? {};
  return { caseId, side };
}
