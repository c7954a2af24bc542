/** A server that counts the work of every function, and each block of code in a few files. It is never timed. */
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { unique } from '../model/collections';
import type { CacheEntry } from '../system/cache';
import { hashOf } from '../system/files';
import { compile, SOURCE_PREFIX, type Builder, type BuildSpec } from './build-folder';
import { forCounting } from './configuration';
import { installArtifacts, serverBinaries } from './install';
import { ensureBuilt } from './lineages';
import { runTool } from './toolchain';

/** A place that reports to us: the start of a block of code, or a comparison with a constant. */
const siteSchema = z.object({
  /** To which its report returns. */
  address: z.int(),
  isComparison: z.boolean(),
  /** The one that it is written in, and those that this was inlined into. */
  functions: z.array(z.string()),
  /** As FILE:LINE, of its instructions and of the calls that they were inlined at. */
  lines: z.array(z.string()),
});
export type Site = z.infer<typeof siteSchema>;

const binarySchema = z.object({
  name: z.string(),
  /** Each function's counters: its name, their address and their number. */
  counters: z.array(z.tuple([z.string(), z.int(), z.int()])),
  sites: z.array(siteSchema),
});
export type CountingBinary = z.infer<typeof binarySchema>;
export type WorkCountingBuild = CacheEntry<CountingBinary[]>;

// It builds in half the time of -O2 -g, and keeps each function that is not declared inline apart.
const FLAGS = '-O1';
const FORMAT = 2;

export function countingWork(spec: BuildSpec): BuildSpec {
  const configuration = forCounting(spec.configuration, FLAGS);
  return { ...spec, configuration, counts: 'work', isIncidental: true, hasPrograms: false, modules: [] };
}

/** `files` are those whose blocks report. */
export async function ensureWorkCountingBuild(
  builder: Builder,
  tree: string,
  spec: BuildSpec,
  files: string[],
): Promise<WorkCountingBuild> {
  const key = hashOf('work', FORMAT, tree, spec.configuration.usual.key, files);
  return ensureBuilt(spec, [builder.home, 'coverage', key, z.array(binarySchema)], async (folder) => {
    installArtifacts(await compile(builder, { ...countingWork(spec), instrument: files }), folder);
    const real = await realpath(folder);
    const run = (...argv: string[]): Promise<string> =>
      runTool(builder.toolchain, { argv, env: { LC_ALL: 'C' } }, { reads: [real] });
    const paths = await serverBinaries(real);
    const symbols = byFile(await run('nm', '--defined-only', '--print-size', ...paths), /^(\/.*):$/m);
    const ranges = byFile(await run('readelf', '--debug-dump=aranges', ...paths), /^File: (.*)$/m);
    const binaries: CountingBinary[] = [];
    for (const file of paths) {
      const sites: Site[] = [];
      for (const [start, stop] of spansIn(ranges.get(file) ?? '')) {
        const span = [`--start-address=${start}`, `--stop-address=${stop}`];
        sites.push(...sitesIn(await run('objdump', '-dl', '--inlines', '--no-show-raw-insn', ...span, file)));
      }
      binaries.push({ name: path.basename(file), counters: countersIn(symbols.get(file) ?? ''), sites });
    }
    return binaries;
  });
}

function byFile(listing: string, heading: RegExp): Map<string, string> {
  const [, ...parts] = listing.split(heading);
  return new Map(parts.flatMap((part, index) => (index % 2 ? [] : [[part, parts[index + 1] ?? '']])));
}

/** From `nm --print-size`. */
export function countersIn(listing: string): CountingBinary['counters'] {
  return [...listing.matchAll(/^(\w+) (\w+) \w __gcov0\.(\w+)/gm)].map(
    ([, address = '', bytes = '', name = '']) => [name, parseInt(address, 16), parseInt(bytes, 16) / 8],
  );
}

/** From `readelf --debug-dump=aranges`. Only the files that report have debug information. */
function spansIn(listing: string): [start: number, stop: number][] {
  const ranges = [...listing.matchAll(/^ +([0-9a-f]{16}) ([0-9a-f]{16})/gm)]
    .map(([, start = '', length = '']) => [parseInt(start, 16), parseInt(length, 16)] as const)
    .filter(([start, length]) => start > 0 && length > 0)
    .sort(([a], [b]) => a - b);
  const spans: [number, number][] = [];
  for (const [start, length] of ranges) {
    const last = spans.at(-1);
    if (last && start - last[1] < 2 ** 16) last[1] = start + length;
    else spans.push([start, start + length]);
  }
  return spans;
}

/** From `objdump -dl --inlines`, which names a function or a line only where it changes. */
export function sitesIn(listing: string): Site[] {
  const sites: Site[] = [];
  let [inner, place, outer] = ['', '', [] as string[][]];
  let block: Site | undefined;
  let returning: Site | undefined;
  for (const line of listing.split('\n')) {
    const [, inlinedAt, inlinedIn = ''] = /^inlined by (\S+).*? \((\w+)\)$/.exec(line) ?? [];
    const [, address, instruction = ''] = /^ *([0-9a-f]+):\t(.*)/.exec(line) ?? [];
    if (inlinedAt) outer.push([inlinedAt, inlinedIn]);
    else if (line.endsWith('>:')) block = undefined;
    else if (line.endsWith('():')) inner = line.slice(0, -3);
    else if (!address) place = /^\S+:\d+/.exec(line)?.[0] ?? place;
    if (!address) continue;

    if (returning) sites.push(Object.assign(returning, { address: parseInt(address, 16) }));
    const lines = [place, ...outer.map(([at = '']) => at)].map(withinTree);
    const reports = /<__sanitizer_cov_trace_(pc|const_cmp[248])>/.exec(instruction)?.[1];
    const functions = [inner, ...outer.map(([, name = '']) => name)];
    returning = reports ? { address: 0, isComparison: reports !== 'pc', functions, lines } : undefined;
    if (reports === 'pc') block = returning;
    else if (block) {
      block.lines = unique([...block.lines, ...lines]);
      block.functions = unique([...block.functions, ...functions]);
    }
    outer = [];
  }
  return sites;
}

function withinTree(place: string): string {
  return path.normalize(place.split(SOURCE_PREFIX).at(-1) ?? place);
}
