import type { Bisection } from './bisection';
import type { Cause, Explored, Growth } from './exploration';
import type { JudgedName, Metrics, Unit } from './metrics';
import type { Options } from './options';
import type { Doubt, Failure, Outcome } from './outcome';
import type { Case } from './plan';
import type { PlanLine, QueryPlans } from './query-plans';
import type { DiskFacts, InstructionCount, Run } from './run';
import type { Sample, Sampling } from './sample';
import type { LockRow, Timeline, Wait } from './sustained';

export type Verdict = 'better' | 'worse' | 'no-change' | 'inconclusive';

/** Whether the measured step ran the side's changed code. */
export type Reach = 'reached' | 'not-reached' | 'unknown';

/** One pair gives no interval, and what would be infinite is null too. */
export interface Ratio {
  estimate: number | null;
  low: number | null;
  high: number | null;
}

export interface MetricComparison {
  unit: Unit;
  base: number;
  patch: number;
  /** The side's over the base's. */
  ratio: Ratio;
  confidence: number;
  isMoreBetter?: boolean;
  verdict: Verdict;
}

/** The run that would answer what a finding leaves open. */
export interface NextRun {
  label: string;
  /** Applied over the conditions of the finding's case. */
  conditions?: Options;
  workloads?: string[];
  noise?: boolean;
  /** Instead of a new run, more pairs for this one. */
  addPairs?: number;
}

export interface Finding {
  code: string;
  message: string;
  /** Lines of a unified diff, from the base to the side. */
  diff?: string[];
  next?: NextRun;
}

export interface Breakdown {
  cpuMs: number;
  readWaitMs: number;
  writeWaitMs: number;
  otherMs: number;
}

export type SideSummary = Metrics & {
  breakdown?: Breakdown;
  readsBy?: Record<string, number>;
  vacuum?: Record<string, number>;
};

export interface HunkReach {
  path: string;
  line: number;
  lineCount: number;
  functions: string[];
  state: 'reached' | 'not-reached' | 'no-code' | 'unknown';
  /** Executions of each changed executable line. */
  counts: Record<string, number>;
  /** The base's, of each line that a hunk takes away and puts no code in place of. */
  removedCounts?: Record<string, number>;
  /** What each added line costs the side, and each removed one the base, if instructions were counted. */
  instructions?: Record<'added' | 'removed', Record<string, number>>;
  /** Why its code is not in this build, if it is not, and the meson option that would bring it in. */
  absent?: { reason: string; option?: string };
}

export interface ProfileShift {
  function: string;
  baseMs: number;
  patchMs: number;
}

export interface InstructionShift {
  function: string;
  base: number;
  patch: number;
}

export interface Comparison extends Omit<Case, 'id'> {
  caseId: string;
  side: string;
  variables: Record<string, string>;
  pairs: number;
  /** False while samples are still to come, also in a run that was interrupted. */
  final: boolean;
  /** The side gave other results, or damaged the data, so no metric has a verdict. */
  isInvalid: boolean;
  /** For each side but the first: the leading metric against the side before. `ratio` is this side's amount over that one's. */
  step?: { previous: string; gain: Ratio; ratio: Ratio; verdict: Verdict };
  /** Whether the workload depends on its size at all. */
  isSized: boolean;
  /** In all of its tables. `rows` is only what :rows stood for. */
  loadedRows?: number;
  /** The one that leads the report. */
  metric: JudgedName;
  /** Those that were measured. */
  metrics: { elapsed: MetricComparison } & Partial<Record<JudgedName, MetricComparison>>;
  /** The metrics that are decided, and that moved by enough for a user to mind. The leading one, then the largest. */
  losses: JudgedName[];
  gains: JudgedName[];
  /** The leading metric is certainly worse, but within the band. */
  isSmallLoss: boolean;
  /** Whether any rows were, so that a wrong result could have shown. */
  areResultsCompared: boolean;
  /** Of the base's work, the part in the changed functions and in what they call. */
  share?: number;
  /** For each of them, how many times as long it would have had to take to leave the band. Null if that is unknown. */
  wouldShow?: Record<string, number | null>;
  /** How many percent count as no change. */
  bandPercent: number;
  sampling?: Sampling;
  /** The level of this one interval, which is above 95% so that all of the run's hold together. */
  confidence: number;
  disk?: DiskFacts['backend'];
  readaheadKb?: number;
  host?: string;
  measuredReadLatencyMs: number | null;
  measuredWriteLatencyMs: number | null;
  /** For a case with a disk profile. */
  delivered?: Pick<DiskFacts, 'readLatencyMs' | 'writeLatencyMs' | 'flushMs' | 'iops' | 'mibPerSecond'>;
  repeats: number;
  warmUp?: Sample['warmUp'];
  base: SideSummary;
  patch: SideSummary;
  reach: Reach;
  /** What keeps the reach from being known. */
  reachDoubt?: string;
  hunks: HunkReach[];
  profileShifts?: ProfileShift[];
  instructionsCountedBy?: InstructionCount['countedBy'];
  instructionShifts?: InstructionShift[];
  findings: Finding[];
  /** Of a sustained run's middle pair. */
  series?: Timeline;
  /** What moved most comes first, here and in `locks`. */
  waits?: Wait[];
  locks?: LockRow[];
  /** If they differ. */
  plans?: { base: PlanLine[]; patch: PlanLine[] };
  /** These three for a case that the explorer found. */
  reproducer?: string;
  growth?: Growth;
  cause?: Cause;
  /** For the page alone: the leading metric's gain as it stood after fewer pairs. */
  history?: (Ratio & { pairs: number })[];
}

/** How much of a side's code all the cases ran between them. Lines and hunks without code are left out. */
export interface Exercised {
  side: string;
  linesReached: number;
  linesChanged: number;
  hunksReached: number;
  hunksChanged: number;
  /** Not `isCertain` if the hunk could not be counted. */
  missed: { path: string; line: number; functions: string[]; isCertain: boolean }[];
}

/** A run with all that is derived from it. */
export type Result = ComparisonResult | BisectionResult;

export interface ComparisonResult extends Derived {
  kind: 'comparison';
  /** The worst of the sides'. */
  outcome: Outcome;
}

/** Its comparisons are those of its two ends. */
export interface BisectionResult extends Derived, Bisection {
  kind: 'bisection';
}

interface Derived extends Run {
  /** Of the sides whose outcome is `unknown`, the gravest first. */
  doubts: Doubt[];
  sides: { name: string; tree: string; commit?: string; subject: string; outcome?: Outcome }[];
  exercised: Exercised[];
  explored?: Explored;
  plans?: QueryPlans;
  /** Worst first. */
  comparisons: Comparison[];
  /** By side, over the comparisons that are valid and not known to have missed its code. */
  geometricMeans: { side: string; speedup: number; comparisons: number; metric: JudgedName; gain: number }[];
  /** One has a `kind` only if the base came through the same. */
  failures: Failure[];
  notes: string[];
  error?: string;
}

/** The run that has the details, and the diff: a bisection's is that of its worst culprit. */
export function detailsIdOf(result: Result): string {
  return (result.kind === 'bisection' && result.culprits[0]?.runId) || result.id;
}
