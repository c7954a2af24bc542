/** Which functions each built-in workload and each of the tree's tests calls. It is measured once for a base. */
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
import type { Emit } from '../model/events';
import { commandAt, programOf } from '../postgres/installation';
import type { BuiltSide } from '../prepare/builds';
import { findEntry, makeEntry } from '../system/cache';
import { hashOf, remove } from '../system/files';
import { requireSuccess, runCommand } from '../system/processes';
import type { Workload } from '../workload/parse';
import { answersSchema } from './judge-trial';
import { listSuites, type Suite } from './test-suites';
import { NO_DATA, openTrials, type Trials } from './trials';

const surveyedSchema = z.object({
  /** A workload's name, or a script's file. */
  name: z.string(),
  calls: z.custom<Calls>((value) => typeof value === 'object'),
  elapsedMs: z.number(),
  /** A workload's, for a side's trial to be held against. */
  answers: answersSchema.optional(),
  failure: z.string().optional(),
});
export type Surveyed = z.infer<typeof surveyedSchema>;

export type Survey = Record<'workloads' | 'scripts', Surveyed[]>;

/** A workload or a suite. Each is cached by itself, so a survey that is cancelled goes on from there. */
interface Part {
  kind: keyof Survey;
  key: string;
  size: number;
  measure(surveyor: Surveyor): Promise<Surveyed[]>;
}

interface Surveyor {
  trials: Trials;
  counter: CallCounter;
  build: string;
  base: BuiltSide;
  onDone: () => void;
}

/** Of the cached parts. */
const FORMAT = 2;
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

export async function ensureSurvey(
  means: Means,
  base: BuiltSide,
  workloads: Workload[],
  hasTests = true,
): Promise<Survey> {
  const { repo, builder, signal, emit } = means;
  const { home } = builder;
  const keyOf = (what: string): string => hashOf(FORMAT, base.build.value.key, what);
  const parts: Part[] = [
    // The longest first, so that the lanes end together.
    ...(hasTests ? await listSuites(repo, base.tree) : [])
      .sort((a, b) => b.scripts.length - a.scripts.length)
      .map((suite): Part => {
        const measure: Part['measure'] = (surveyor) => surveySuite(surveyor, repo, suite);
        return { kind: 'scripts', key: keyOf(suite.folder), size: suite.scripts.length, measure };
      }),
    ...workloads.map((workload): Part => {
      const measure: Part['measure'] = (surveyor) => surveyWorkload(surveyor, workload);
      return { kind: 'workloads', key: keyOf(workload.name + workload.text), size: 1, measure };
    }),
  ];
  const results = new Map<Part, Surveyed[] | undefined>();
  for (const part of parts) {
    results.set(part, (await findEntry(home, 'survey', part.key, z.array(surveyedSchema)))?.value);
  }

  const due = parts.filter((part) => !results.get(part));
  if (due.length > 0) {
    const say = (message: string): void => emit({ type: 'progress', activity: 'search', message });
    const what = hasTests ? 'workload and test runs. This takes some minutes,' : 'sustained load runs,';
    say(`Finding out what each ${what} once for each base`);
    const build = await ensureCallCountingBuild(builder, base.tree, base.spec);
    {
      // Or else each lane would make this cache entry.
      await using trials = await openTrials(builder, signal);
      await trials.specFor(NO_DATA, base);
    }
    const total = due.reduce((count, { size }) => count + size, 0);
    let [done, saidAt] = [0, 0];
    function onDone(): void {
      done++;
      if (Date.now() - saidAt < PROGRESS_MS) return;
      saidAt = Date.now();
      say(`Running workloads and tests for coverage: ${done} of ${total}`);
    }
    async function lane(): Promise<void> {
      await using trials = await openTrials(builder, signal);
      const surveyor = {
        trials,
        counter: await callCounter(trials.rig.workArea, build),
        build: build.folder,
        base,
        onDone,
      };
      for (let part; (part = due.shift());) {
        const surveyed = await part.measure(surveyor);
        results.set(part, surveyed);
        // What failed is tried again by the next search, since a full disk may have been the cause.
        if (surveyed.some(({ failure }) => failure)) continue;
        await makeEntry(home, 'survey', part.key, () => Promise.resolve(surveyed));
      }
    }
    for (const outcome of await Promise.allSettled(Array.from({ length: LANES }, lane))) {
      if (outcome.status === 'rejected') throw outcome.reason;
    }
  }
  const ofKind = (kind: keyof Survey): Surveyed[] =>
    parts.filter((part) => part.kind === kind).flatMap((part) => results.get(part) ?? []);
  return { workloads: ofKind('workloads'), scripts: ofKind('scripts') };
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
