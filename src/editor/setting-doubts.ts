/** Settings that are well formed, and that the checkout gives reason to doubt. A patch or a workload from elsewhere may yet make them right. */
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { unique } from '../model/collections';
import { JUDGED_NAMES } from '../model/metrics';
import type { Options } from '../model/options';
import { loadCatalogue } from '../workload/catalogue';

export type SettingDoubt = [name: keyof Options, problem: string];

const SAMPLE = 'src/backend/utils/misc/postgresql.conf.sample';
const AMOUNT = /^\s*[-+]?(0x[\da-f]+|[\d.]+(e[-+]?\d+)?)\s*(B|kB|MB|GB|TB|us|ms|s|min|h|d)?\s*$/;

export async function doubtSettings(options: Options, checkout?: string): Promise<SettingDoubt | undefined> {
  return (await doubtMetric(options, checkout)) ?? (await doubtServerSettings(options, checkout));
}

async function doubtMetric({ metric }: Options, checkout?: string): Promise<SettingDoubt | undefined> {
  if (!metric || JUDGED_NAMES.includes(metric)) return undefined;
  const { workloads } = await loadCatalogue(checkout);
  const known = unique([...JUDGED_NAMES, ...workloads.flatMap(({ metrics = {} }) => Object.keys(metrics))]);
  return known.includes(metric)
    ? undefined
    : ['metric', `No workload here has such a metric. Use one of ${known.join(', ')}.`];
}

/** The sample configuration shows which of them take a number. */
async function doubtServerSettings(
  { settings = {} }: Options,
  checkout?: string,
): Promise<SettingDoubt | undefined> {
  const sample = checkout ? await readFile(path.join(checkout, SAMPLE), 'utf8').catch(() => '') : '';
  for (const [, name = '', usual] of sample.matchAll(/^#?(\w+) = (-?\d[\w.]*)/gm)) {
    if (settings[name]?.some((value) => !AMOUNT.test(value))) {
      return ['settings', `${name} takes a number, such as ${usual}.`];
    }
  }
  return undefined;
}
