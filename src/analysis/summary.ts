import { geometricMean, mean, unique } from '../model/collections';
import { METRIC_LIST } from '../model/metrics';
import type { Breakdown, SideSummary } from '../model/result';
import type { Sample } from '../model/sample';

/** Means over the samples. */
export function summarise(samples: readonly Sample[]): SideSummary {
  const summary: SideSummary = {};
  for (const { name, hasGeometricMean } of METRIC_LIST) {
    const values = samples.map((sample) => sample[name]).filter((value) => value !== undefined);
    if (values.length > 0) summary[name] = hasGeometricMean ? geometricMean(values) : mean(values);
  }
  return {
    ...summary,
    breakdown: breakdownOf(summary),
    readsBy: meanByKey(samples.map((sample) => sample.readsBy)),
    vacuum: meanByKey(samples.map((sample) => sample.vacuum)),
  };
}

/**
 * The server's I/O times include CPU spent in the system calls, and under asynchronous I/O they can exceed
 * the elapsed time. So only the time that the backend spent off the CPU is shared out as waiting.
 */
function breakdownOf({
  elapsedMs,
  backendCpuMs,
  backendReadMs = 0,
  backendWriteMs = 0,
}: SideSummary): Breakdown | undefined {
  if (elapsedMs === undefined || backendCpuMs === undefined) return undefined;
  const cpuMs = Math.min(backendCpuMs, elapsedMs);
  const offCpuMs = elapsedMs - cpuMs;
  const scale = Math.min(1, offCpuMs / (backendReadMs + backendWriteMs || 1));
  const [readWaitMs, writeWaitMs] = [backendReadMs * scale, backendWriteMs * scale];
  return { cpuMs, readWaitMs, writeWaitMs, otherMs: Math.max(0, offCpuMs - backendReadMs - backendWriteMs) };
}

function meanByKey(candidates: (Record<string, number> | undefined)[]): Record<string, number> | undefined {
  const records = candidates.filter((record) => record !== undefined);
  if (records.length === 0) return undefined;
  const keys = unique(records.flatMap((record) => Object.keys(record)));
  return Object.fromEntries(keys.map((key) => [key, mean(records.map((record) => record[key] ?? 0))]));
}
