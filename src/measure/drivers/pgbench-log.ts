/** What pgbench tells of single transactions and of each second. */
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { mean, percentile } from '../../model/collections';
import type { MetricsReadBy } from '../../model/metrics';
import type { Sustain } from '../../model/sustained';
import { listFolder, remove } from '../../system/files';
import { holdWithin } from '../../system/guarded-files';
import type { ReadyServer } from '../server-spec';
import type { Tape } from '../sustained/tape';

/** Of a sustained run, a random sample of the transactions is logged: enough for each second's 99th percentile. */
const [LOGGED_A_SECOND, LOGGED_IN_ALL] = [2000, 2e6];

export function loggedShare({ pace: { tps }, seconds }: Sustain): string {
  return Math.min(1, LOGGED_A_SECOND / tps, LOGGED_IN_ALL / (tps * seconds)).toPrecision(3);
}

export function logPrefixOf({ workArea, place }: ReadyServer): string {
  return path.join(workArea.outbox, `pgbench-${place?.index ?? 0}-log`);
}

export async function removeLogs(ready: ReadyServer): Promise<void> {
  await Promise.all((await logFiles(ready)).map(remove));
}

/** Gives the reader of pgbench's output under --progress. */
export function throughputOn(tape: Tape): (text: string) => void {
  let unfinished = '';
  return (text) => {
    const lines = (unfinished + text).split('\n');
    unfinished = lines.pop()?.slice(0, 200) ?? '';
    for (const line of lines) {
      const [, seconds, tps] = /^progress: (\d{1,6}\.\d) s, ([\d.]+) tps/.exec(line) ?? [];
      if (seconds && tps) tape.set('tps', Math.max(0, Math.round(Number(seconds)) - 1), Number(tps));
    }
  };
}

export async function meanLatency(ready: ReadyServer): Promise<number> {
  return mean((await latenciesBySecond(ready)).flat());
}

/** Of the whole sample. Those of each second go on its tape. */
export async function readLatencies(ready: ReadyServer): Promise<MetricsReadBy<'driver'>> {
  const bySecond = await latenciesBySecond(ready);
  // The last second is not whole.
  bySecond.slice(0, -1).forEach((latenciesMs, second) => {
    for (const [name, ms] of Object.entries(percentilesOf(latenciesMs))) ready.tape?.set(name, second, ms);
  });
  return percentilesOf(bySecond.flat());
}

function percentilesOf(latenciesMs: number[]): Record<string, number> {
  if (latenciesMs.length === 0) return {};
  return {
    latencyP50Ms: percentile(latenciesMs, 0.5),
    latencyP95Ms: percentile(latenciesMs, 0.95),
    latencyP99Ms: percentile(latenciesMs, 0.99),
  };
}

/** In milliseconds. A second in which none was logged is a hole. */
async function latenciesBySecond(ready: ReadyServer): Promise<number[][]> {
  const bySecond: number[][] = [];
  let begun: number | undefined;
  for (const file of await logFiles(ready)) {
    using held = holdWithin([ready.workArea.outbox], file);
    for await (const line of createInterface(createReadStream(held.path))) {
      const [, , latency = NaN, , seconds = 0, microseconds = 0] = line.split(' ').map(Number);
      const ended = seconds + microseconds / 1e6;
      begun ??= ended - latency / 1e6;
      (bySecond[Math.max(0, Math.floor(ended - begun))] ??= []).push(latency / 1000);
    }
  }
  return bySecond;
}

async function logFiles(ready: ReadyServer): Promise<string[]> {
  const { outbox } = ready.workArea;
  return (await listFolder(outbox))
    .map((name) => path.join(outbox, name))
    .filter((file) => file.startsWith(logPrefixOf(ready)));
}
