/** One side against the base, on one case. */
import { memoize } from 'es-toolkit';
import { mapValues, unique } from '../model/collections';
import { BASE, lastFact, samplingOf, workloadOfCase } from '../model/facts';
import { amountOf, JUDGED_NAMES, judgedMetric, type JudgedName } from '../model/metrics';
import { valueOrDefault } from '../model/options';
import type { Case, Side } from '../model/plan';
import type { Comparison, Finding, MetricComparison, SideSummary } from '../model/result';
import type { Run } from '../model/run';
import type { Sample } from '../model/sample';
import { conditionChecks } from './findings/conditions';
import { diskProfileChecks } from './findings/disk-profile';
import type { Evidence } from './findings/evidence';
import { explanationChecks } from './findings/explanations';
import { sameJobChecks } from './findings/same-job';
import { designOfCounts, explainInstructions, instructionsOf, MOST_COUNTS } from './instructions';
import { gainIn } from './leading';
import { lockAmountsOf, lockRowsOf, MOST_LOCK_COUNTS, waitsOf } from './locks';
import { amountsOf, compareMetric, shareErrorRate } from './metrics';
import { areWrong, compareResults, designOf, pairUp, type Pairs } from './pairs';
import { profileShifts } from './profile';
import { movesOf, qualify } from './qualify';
import { reachOf } from './reach';
import { isTooThin, shareOf } from './share';
import { endingOf } from './stopping';
import type { Ending } from './stops';
import { summarise } from './summary';
import { timelineOf } from './timeline';

/** Nothing until there is a pair. */
export function compare(
  run: Run,
  { id: caseId, ...conditions }: Case,
  side: Side,
  caseSamples: Sample[],
  metric: JudgedName,
): Comparison | undefined {
  const samples = pairUp(caseSamples, side.name);
  if (samples.ratios.length === 0) return undefined;
  const { isFinal, ending } = endingOf(run, caseId, side, samples.ratios.length);
  const reach = reachOf(run, caseId, side, metric);
  const results = compareResults(run, caseId, side.name, samples);
  const unqualified = judgeMetrics(run, caseId, side.name, samples, ending);
  const { bandPercent } = designOf(run, caseId);
  const base = summarise(samples.base);
  // The earliest runs had no other way, and do not say.
  const sampling = samplingOf(run, caseId) ?? { method: 'fresh', isPinned: false };
  const share = shareOf(run, caseId, side.name, bandPercent);
  const isCpuBound = (base.breakdown?.cpuMs ?? amountOf('cpu', base) ?? 0) > (base.elapsedMs ?? 0) * 0.8;
  const own = workloadOfCase(run, caseId)?.metrics;
  const metrics = mapValues(unqualified, (compared, name) =>
    qualify(compared, judgedMetric(name, own), {
      speed: conditions.durationSeconds ? gainIn(unqualified.elapsed).estimate : undefined,
      reach: (own ? reachOf(run, caseId, side, name) : reach).reach,
      results,
      isThin: isTooThin({ ...share, bandPercent }),
      hasOneLayout: isCpuBound && sampling.layouts === 'fixed',
    }),
  ) as Comparison['metrics'];
  const repeats = samples.base[0]?.repeats ?? 1;
  const disk = lastFact(run, 'disk', { caseId });
  const [baseProfile, patchProfile] = [BASE, side.name].map(
    (name) => lastFact(run, 'profile', { caseId, side: name })?.stacks,
  );
  const comparison: Omit<Comparison, 'findings'> = {
    ...conditions,
    variables: conditions.variables ?? {},
    caseId,
    side: side.name,
    confidence: metrics.elapsed.confidence,
    bandPercent,
    isInvalid: areWrong(results),
    metric,
    metrics,
    ...movesOf({ metric, metrics }, own),
    areResultsCompared: results.areCompared,
    ...share,
    sampling,
    loadedRows: lastFact(run, 'server', { caseId, side: BASE })?.loadedRows,
    isSized: /:['"]?rows\b|pgbench|^\s*\\i/m.test(workloadOfCase(run, caseId)?.text ?? ':rows'),
    pairs: samples.ratios.length,
    final: isFinal,
    disk: disk?.disk.backend,
    readaheadKb: disk?.disk.readaheadKb,
    host: disk?.host,
    measuredReadLatencyMs: disk?.disk.readLatencyMs ?? null,
    measuredWriteLatencyMs: disk?.disk.writeLatencyMs ?? null,
    delivered: conditions.diskProfile && disk?.disk,
    repeats,
    warmUp: samples.base[0]?.warmUp,
    base: { ...base, ...countedApart(metrics, 'base') },
    patch: { ...summarise(samples.patch), ...countedApart(metrics, 'patch') },
    series: conditions.durationSeconds ? timelineOf(run, samples) : undefined,
    waits: waitsOf(samples),
    locks: lockRowsOf(run, caseId, side.name),
    ...reach,
    ...explainInstructions(run, caseId, side, reach.hunks),
    profileShifts: baseProfile && patchProfile && profileShifts(baseProfile, patchProfile, repeats),
  };
  const evidence: Evidence = {
    ...comparison,
    plan: run.plan,
    tested: side,
    samples,
    results,
    timing: unqualified.elapsed?.verdict ?? 'inconclusive',
    isCpuBound,
    planTexts: [BASE, side.name].map((name) => lastFact(run, 'server', { caseId, side: name })?.plans),
    isInMemory: disk?.disk.isInMemory,
    estimate: gainIn(metrics.elapsed).estimate ?? 1,
    baseMs: comparison.base.elapsedMs ?? 0,
    patchMs: comparison.patch.elapsedMs ?? 0,
    assertingSides: [BASE, side.name].filter(
      (name) => lastFact(run, 'server', { caseId, side: name })?.assertions,
    ),
  };
  return { ...comparison, findings: findingsOf(evidence) };
}

function countedApart(metrics: Comparison['metrics'], which: 'base' | 'patch'): SideSummary {
  const ofLocks = (name: string): number | undefined =>
    metrics[name]?.unit === 'number' ? undefined : metrics[name]?.[which];
  return {
    instructions: metrics.instructions?.[which],
    exclusiveLocks: ofLocks('locks'),
    lockHeldNs: ofLocks('lock_time'),
  };
}

function judgeMetrics(
  run: Run,
  caseId: string,
  side: string,
  samples: Pairs,
  ending: Ending,
): Record<JudgedName, MetricComparison> {
  const asked = valueOrDefault(run.plan.conditions, 'metric');
  const own = workloadOfCase(run, caseId)?.metrics;
  const isApart = (name: JudgedName): boolean => !!judgedMetric(name, own).isApart;
  const amounts = memoize((name: JudgedName) => {
    if (!isApart(name)) return amountsOf(name, samples);
    if (name === 'instructions') return instructionsOf(run, caseId, side);
    return lockAmountsOf(run, caseId, side, name === 'locks' ? 'taken' : 'heldNs');
  });
  const names = unique([...JUDGED_NAMES, ...Object.keys(own ?? {})]);
  const designFor = shareErrorRate(designOf(run, caseId), asked, names, amounts);
  const metrics: Record<JudgedName, MetricComparison> = {};
  for (const name of names.filter((each) => amounts(each).base.length > 0)) {
    const most = name === 'instructions' ? MOST_COUNTS : MOST_LOCK_COUNTS;
    const design = isApart(name) ? designOfCounts(designFor(name), amounts(name), most) : designFor(name);
    metrics[name] = compareMetric(name, amounts(name), design, ending, own);
  }
  return metrics;
}

function findingsOf(evidence: Evidence): Finding[] {
  // There is no use in explaining a number that is not the patch's.
  const isMoot = evidence.isInvalid || evidence.reach === 'not-reached';
  return Object.entries({
    ...sameJobChecks,
    ...conditionChecks,
    ...diskProfileChecks,
    ...(isMoot ? {} : explanationChecks),
  }).flatMap(([code, check]) => {
    const finding = check(evidence);
    return finding ? [{ code, ...finding }] : [];
  });
}
