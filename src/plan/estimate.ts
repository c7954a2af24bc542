import path from 'node:path';
import * as z from 'zod';
import { FIRST_STOP } from '../analysis/stops';
import { sum } from '../model/collections';
import { formatBytes, formatDuration, plural } from '../model/format';
import type { Case, Plan } from '../model/plan';
import { fullCaseLabel } from '../report/cases';
import { sideLines } from '../report/setup';
import { hashOf, readCached, writeDurably } from '../system/files';
import type { Home } from '../system/paths';
import { countLoads, LEAST_CLUSTER_BYTES } from './loads';
import { START_SECONDS, usualLimitOf } from './time-claims';

/** Of sampling alone. The least is what the first stop needs; the most is the time limit. */
export interface Estimate {
  leastSeconds: number;
  mostSeconds: number;
}

const timingsSchema = z.record(z.string(), z.number());

export async function estimateSampling(
  home: Home,
  plan: Plan,
  cases: readonly Case[] = plan.cases,
): Promise<Estimate> {
  const known = await readTimings(home);
  const { reps, timeLimitSeconds = sum(cases.map((each) => usualLimitOf(each, plan.sides.length))) } =
    plan.conditions;
  // Before a case has been run here, we guess from an index scan's one read for every 400 rows.
  const guess = ({ rows, readDelayMs, durationSeconds }: Case): number =>
    durationSeconds
      ? durationSeconds + START_SECONDS
      : 0.5 + rows / 2e6 + ((rows / 400) * readDelayMs) / 1000;
  const pairSeconds =
    sum(cases.map((benchCase) => known[keyOf(benchCase)] ?? guess(benchCase))) * plan.sides.length;
  const mostSeconds = reps ? pairSeconds * reps : Math.max(timeLimitSeconds, pairSeconds);
  return { leastSeconds: Math.min(pairSeconds * (reps ?? FIRST_STOP), mostSeconds), mostSeconds };
}

export async function rememberTiming(home: Home, benchCase: Case, sampleSeconds: number): Promise<void> {
  await writeDurably(
    fileOf(home),
    JSON.stringify({ ...(await readTimings(home)), [keyOf(benchCase)]: sampleSeconds }),
  );
}

async function readTimings(home: Home): Promise<Record<string, number>> {
  return (await readCached(fileOf(home), timingsSchema)) ?? {};
}

function keyOf(benchCase: Case): string {
  return hashOf(fullCaseLabel(benchCase));
}

function fileOf(home: Home): string {
  return path.join(home.cache, 'timings.json');
}

export function planSummary(plan: Plan, { leastSeconds, mostSeconds }: Estimate): string {
  const { cases, matrixSize, shard, sides, conditions } = plan;
  const scope =
    plural(cases.length, 'case') + (shard ? ` of ${matrixSize} (shard ${shard.index}/${shard.count})` : '');
  if (cases.length === 0) return `${scope}.`;
  if (plan.commits) {
    const count = plan.commits.length - 1;
    const steps = Math.ceil(Math.log2(count)) + 1;
    // Only one of the cases is bisected.
    const stepsSeconds = (steps * leastSeconds) / cases.length;
    return `${scope} on the two ends of ${plural(count, 'commit')}. If they differ, about ${plural(steps, 'more comparison')} follow, each with a build. Sampling takes roughly ${formatDuration(leastSeconds + stepsSeconds)} in all if each is clear.`;
  }
  const time = conditions.reps
    ? `${plural(conditions.reps, 'pair')} each: roughly ${formatDuration(leastSeconds)}`
    : `until decided: roughly ${formatDuration(leastSeconds)} if the result is clear, at most ${formatDuration(mostSeconds)}`;
  const loads = countLoads(plan);
  const data =
    loads > 2
      ? ` The data is ${loads} clusters, of at least ${formatBytes(loads * LEAST_CLUSTER_BYTES)} in all.`
      : '';
  return `${scope} on ${sides.length} sides, ${time}, plus any building and loading.${data}`;
}

export function planLines(plan: Plan): string[] {
  return [
    ...sideLines(plan).map(([name, text]) => `${name}: ${text}`.replace(/\p{Cc}/gu, ' ')),
    ...plan.notes,
  ];
}
