import type { FindingCode } from '../../model/findings';
import type { Plan, Side } from '../../model/plan';
import type { Comparison, Finding, Verdict } from '../../model/result';
import type { Pairs, Results } from '../pairs';

/** All that a finding may look at. There is at least one pair. */
export interface Evidence extends Omit<Comparison, 'findings'> {
  plan: Plan;
  tested: Side;
  samples: Pairs;
  results: Results;
  /** What the interval of elapsed time alone would say. */
  timing: Verdict;
  isCpuBound: boolean;
  /** The base's and the side's, where they were stored. */
  planTexts: (string | undefined)[];
  isInMemory?: boolean;
  estimate: number;
  baseMs: number;
  patchMs: number;
  /** The sides whose server has assertions on. */
  assertingSides: string[];
}

/** Keyed by the finding's code, the gravest first. */
export type Checks = Partial<Record<FindingCode, (evidence: Evidence) => Omit<Finding, 'code'> | undefined>>;
