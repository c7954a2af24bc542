/** Runs workloads and suites of tests on a build of the base that counts the calls of each function. */
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { readObjects, type Repository } from '../git/repository';
import type { WorkArea } from '../machine/work-area';
import { attempt } from '../measure/attempt';
import { callCounter, type CallCounter, type Calls } from '../measure/instruments/call-counts';
import type { Instrument } from '../measure/instruments/instrument';
import { withReadyServer } from '../measure/ready-server';
import { takeSample } from '../measure/sample';
import { SideFailure } from '../measure/sampler';
import { trialOf } from '../measure/sustained/scaling';
import type { Builder } from '../meson/build-folder';
import { ensureCallCountingBuild } from '../meson/call-counting';
import { sum } from '../model/collections';
import type { Emit } from '../model/events';
import { commandAt, programOf } from '../postgres/installation';
import type { BuiltSide } from '../prepare/builds';
import { remove } from '../system/files';
import { requireSuccess, runCommand } from '../system/processes';
import type { Workload } from '../workload/parse';
import { answersSchema } from './judge-trial';
import type { Suite } from './test-suites';
import { NO_DATA, openTrials, type Trials } from './trials';

export const surveyedSchema = z.object({
  /** A workload's name, or a script's file. */
  name: z.string(),
  calls: z.custom<Calls>((value) => typeof value === 'object'),
  elapsedMs: z.number(),
  /** A workload's, for a side's trial to be held against. */
  answers: answersSchema.optional(),
  failure: z.string().optional(),
});
export type Surveyed = z.infer<typeof surveyedSchema>;

/** Each is cached by itself, so a survey that is cancelled goes on from there. */
export type Part = { workload: Workload } | { suite: Suite };

interface Surveyor {
  trials: Trials;
  counter: CallCounter;
  build: string;
  base: BuiltSide;
  onDone: () => void;
}

const PROGRESS_MS = 10_000;
const SUITE_SECONDS = 3600;
const LOAD_SECONDS = 3;
/** A survey is not timed closely, and each lane is about one busy process. */
const LANES = 2;

/** What a search is lent. */
export interface Means {
  repo: Repository;
  builder: Builder;
  signal: AbortSignal;
  emit: Emit;
}

export async function surveyParts(
  { repo, builder, signal, emit }: Means,
  base: BuiltSide,
  parts: Part[],
  keep: (part: Part, surveyed: Surveyed[]) => Promise<void>,
): Promise<void> {
  const build = await ensureCallCountingBuild(builder, base.tree, base.spec);
  {
    // Or else each lane would make this cache entry.
    await using trials = await openTrials(builder, signal);
    await trials.specFor(NO_DATA, base);
  }
  const sizeOf = (part: Part): number => ('suite' in part ? part.suite.scripts.length : 1);
  // The longest first, so that the lanes end together.
  const due = parts.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  const total = sum(due.map(sizeOf));
  let [done, saidAt] = [0, 0];
  function onDone(): void {
    done++;
    if (Date.now() - saidAt < PROGRESS_MS) return;
    saidAt = Date.now();
    const message = `Running workloads and tests for coverage: ${done} of ${total}`;
    emit({ type: 'progress', activity: 'search', message });
  }
  async function lane(): Promise<void> {
    await using trials = await openTrials(builder, signal);
    const counter = await callCounter(trials.rig.workArea, build);
    const surveyor = { trials, counter, build: build.folder, base, onDone };
    for (let part; (part = due.shift());) {
      const surveyed =
        'suite' in part ? surveySuite(surveyor, repo, part.suite) : surveyWorkload(surveyor, part.workload);
      await keep(part, await surveyed);
    }
  }
  for (const outcome of await Promise.allSettled(Array.from({ length: LANES }, lane))) {
    if (outcome.status === 'rejected') throw outcome.reason;
  }
}

async function surveyWorkload(
  { trials, counter, build, base, onDone }: Surveyor,
  workload: Workload,
): Promise<Surveyed[]> {
  const { name } = workload;
  let calls: Calls = {};
  const taken = await attempt(trials.rig, async () => {
    const usual = await trials.specFor(workload, base, { build });
    const sustain = workload.durationSeconds ? trialOf(LOAD_SECONDS) : undefined;
    const spec = { ...usual, repeats: 1, start: counter.start, hasOnlyServer: true, sustain };
    const instrument: Instrument = async ({ server, session }, work) => {
      calls = await counter.during(server, async () => {
        await work();
        // A build this slow may not get as far as these by itself.
        for (const sql of sustain ? ['VACUUM', 'CHECKPOINT'] : []) await session.client.query(sql);
      });
      return {};
    };
    return takeSample(trials.rig, { ...spec, instrument }, true);
  });
  onDone();
  return taken instanceof SideFailure
    ? [{ name, calls: {}, elapsedMs: 0, failure: taken.message }]
    : [
        {
          name,
          calls,
          elapsedMs: taken.measurement.elapsedMs,
          answers: answersSchema.parse(taken.measurement),
        },
      ];
}

/** By psql, in one database, as pg_regress would. Whether they pass is not asked. */
async function surveySuite(
  { trials, counter, build, base, onDone }: Surveyor,
  repo: Repository,
  suite: Suite,
): Promise<Surveyed[]> {
  const { workArea } = trials.rig;
  const folder = await exportSuite(repo, base.tree, suite, workArea);
  const surveyed: Surveyed[] = [];
  const failure = await attempt(trials.rig, async () => {
    const spec = await trials.specFor(NO_DATA, base, { build });
    const { installation } = spec.prepared.base;
    // A test that connects somewhere must find this server, and no other.
    const start = { ...counter.start, env: { ...counter.start.env, PGHOST: installation.socketFolder } };
    const on = { ...spec.on, settings: { ...spec.on.settings, statement_timeout: '5s' } };
    const rig = { ...trials.rig, timeoutSeconds: SUITE_SECONDS };
    await withReadyServer(rig, { ...spec, on, start }, async ({ server, session, signal }) => {
      await session.client.query('CREATE DATABASE regression');
      for (const { file } of suite.scripts) {
        const argv = [
          programOf(installation, 'psql'),
          '-Xq',
          '-dregression',
          '-o/dev/null',
          '-f',
          path.relative(suite.folder, file),
        ];
        const command = commandAt(installation, argv, installation.account);
        const env = { ...command.env, PG_ABS_SRCDIR: folder, PG_ABS_BUILDDIR: folder };
        const began = performance.now();
        const calls = await counter.during(server, () =>
          runCommand({ ...command, env, cwd: folder }, { signal }),
        );
        surveyed.push({ name: file, calls, elapsedMs: performance.now() - began });
        onDone();
      }
    });
  });
  return failure
    ? [...surveyed, { name: suite.folder, calls: {}, elapsedMs: 0, failure: failure.message }]
    : surveyed;
}

/** To where the server's account can read it, and write beside it. */
async function exportSuite(
  repo: Repository,
  tree: string,
  suite: Suite,
  { outbox, account }: WorkArea,
): Promise<string> {
  const root = path.join(outbox, 'suite');
  await remove(root);
  await mkdir(path.join(root, 'results'), { recursive: true });
  const contents = await readObjects(
    repo,
    suite.files.map((file) => `${tree}:${file}`),
  );
  for (const [index, file] of suite.files.entries()) {
    const target = path.join(root, path.relative(suite.folder, file));
    await mkdir(path.dirname(target), { recursive: true });
    await writeFile(target, contents[index] ?? '');
  }
  if (account) await requireSuccess({ argv: ['chown', '-R', `${account.uid}:${account.gid}`, root] });
  return root;
}
