import { geometricMean, groupBy, unique } from '../model/collections';
import { BASE, currentFailures, factsOf, lastFact } from '../model/facts';
import type { Case, Side } from '../model/plan';
import type { Comparison, Finding, Reach, Result, Verdict } from '../model/result';
import type { Run } from '../model/run';
import type { Sample } from '../model/sample';
import { conditionChecks } from './findings/conditions';
import type { Evidence } from './findings/evidence';
import { explanationChecks } from './findings/explanations';
import { sameJobChecks } from './findings/same-job';
import { compareResults, designOf, pairUp, type Results } from './pairs';
import { profileShifts } from './profile';
import { reachOf } from './reach';
import { judge } from './statistics';
import { endingOf } from './stopping';
import { summarise } from './summary';

export function analyse(run: Run): Result {
  const { plan, facts, samples, ...header } = run;
  const others = plan.sides.slice(1);
  const comparisons = comparisonsOf(run, plan.cases);
  const workloadOf = (caseId: string): string => plan.cases.find(({ id }) => id === caseId)?.workload ?? '';
  return {
    ...header,
    error: run.status === 'failed' ? lastFact(run, 'end')?.message : undefined,
    sides: plan.sides.map(({ name, tree, commit, subject }) => ({ name, tree, commit, subject })),
    comparisons,
    geometricMeans: others.flatMap(({ name: side }) => {
      const estimates = comparisons
        .filter((each) => each.side === side && each.verdict !== 'invalid' && each.reach !== 'not-reached')
        .flatMap(({ speedup }) => speedup.estimate ?? []);
      return estimates.length > 0
        ? [{ side, speedup: geometricMean(estimates), comparisons: estimates.length }]
        : [];
    }),
    failures: currentFailures(run).map(({ caseId, side, message }) => ({
      workload: workloadOf(caseId),
      side,
      message,
    })),
    notes: unique([...plan.notes, ...factsOf(run, 'note').map(({ message }) => message)]),
    samples,
    plan,
    facts,
  };
}

/** Worst first. */
export function comparisonsOf(run: Run, cases: Case[]): Comparison[] {
  const samples = groupBy(run.samples, (sample) => sample.caseId);
  const others = run.plan.sides.slice(1);
  return cases
    .flatMap((each) => others.flatMap((side) => compare(run, each, side, samples.get(each.id) ?? []) ?? []))
    .sort(worstFirst);
}

/** Nothing until there is a pair. */
function compare(
  run: Run,
  { id: caseId, ...conditions }: Case,
  side: Side,
  caseSamples: Sample[],
): Comparison | undefined {
  const samples = pairUp(caseSamples, side.name);
  if (samples.ratios.length === 0) return undefined;
  const { isFinal, isPlanned } = endingOf(run, caseId, side, samples.ratios.length);
  const judgement = judge(samples.ratios, designOf(run.plan), isPlanned);
  const reach = reachOf(run, caseId, side);
  const results = compareResults(run, caseId, side.name, samples);
  const disk = lastFact(run, 'disk', { caseId });
  const [baseProfile, patchProfile] = [BASE, side.name].map(
    (name) => lastFact(run, 'profile', { caseId, side: name })?.stacks,
  );
  const comparison: Omit<Comparison, 'findings'> = {
    ...conditions,
    caseId,
    side: side.name,
    ...judgement,
    verdict: qualify(judgement.verdict, reach.reach, results),
    pairs: samples.ratios.length,
    final: isFinal,
    disk: disk?.disk.backend,
    readaheadKb: disk?.disk.readaheadKb,
    host: disk?.host,
    measuredReadLatencyMs: disk?.disk.readLatencyMs ?? null,
    measuredWriteLatencyMs: disk?.disk.writeLatencyMs ?? null,
    repeats: samples.base[0]?.repeats ?? 1,
    warmUp: samples.base[0]?.warmUp,
    base: summarise(samples.base),
    patch: summarise(samples.patch),
    ...reach,
    profileShifts: baseProfile && patchProfile && profileShifts(baseProfile, patchProfile),
  };
  const evidence: Evidence = {
    ...comparison,
    plan: run.plan,
    tested: side,
    samples,
    results,
    isInMemory: disk?.disk.isInMemory,
    estimate: judgement.speedup.estimate ?? 1,
    baseMs: comparison.base.elapsedMs ?? 0,
    patchMs: comparison.patch.elapsedMs ?? 0,
    assertingSides: [BASE, side.name].filter(
      (name) => lastFact(run, 'server', { caseId, side: name })?.assertions,
    ),
  };
  return { ...comparison, findings: findingsOf(evidence) };
}

/** A patch gets no credit for code that did not run, or for results that are in doubt. A loss always stands. */
function qualify(timing: Verdict, reach: Reach, { difference }: Results): Verdict {
  if (difference?.isProven) return 'invalid';
  return timing !== 'slower' && (difference || reach === 'not-reached') ? 'inconclusive' : timing;
}

function findingsOf(evidence: Evidence): Finding[] {
  // There is no use in explaining a number that is not the patch's.
  const isMoot = evidence.verdict === 'invalid' || evidence.reach === 'not-reached';
  return Object.entries({
    ...sameJobChecks,
    ...conditionChecks,
    ...(isMoot ? {} : explanationChecks),
  }).flatMap(([code, check]) => {
    const finding = check(evidence);
    return finding ? [{ code, ...finding }] : [];
  });
}

function worstFirst(a: Comparison, b: Comparison): number {
  const rank = ({ verdict }: Comparison): number =>
    verdict === 'invalid' ? 0 : verdict === 'slower' ? 1 : 2;
  return rank(a) - rank(b) || (a.speedup.estimate ?? 1) - (b.speedup.estimate ?? 1);
}
