/** The untimed pass that counts each side's instructions, on a server of its own each time. */
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { pickBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { MOST_COUNTS } from '../analysis/instructions';
import { countsIn } from '../analysis/reach';
import { mapValues } from '../model/collections';
import { BASE, factsOf, latestSample } from '../model/facts';
import { countsInstructions } from '../model/options';
import type { Side } from '../model/plan';
import type { InstructionCount } from '../model/run';
import type { PreparedCase } from '../prepare/cases';
import type { Journal } from '../store/journal';
import { statFields } from '../system/procfs';
import { findInstructionCounters } from '../system/tools';
import { isFromTest } from '../workload/parse';
import { specOn } from './case-sampler';
import { roundsOfCounts } from './count-rounds';
import {
  callgrindInstructions,
  callgrindLauncher,
  hardwareInstructions,
  MARK_SOURCE,
  type Costs,
} from './instruments/instructions';
import type { Instrument } from './instruments/instrument';
import { setCacheState, withReadyServer } from './ready-server';
import { driverOf } from './sample';
import type { ReadyServer, Rig, ServerSpec } from './server-spec';

/** Of real time, which valgrind makes some fifty times as long. */
const COUNTED_MS = 100;
const MOST_OF_A_TEST = 100;
const VALGRIND_SLOWDOWN = 50;

/** Twice, and if they were asked for, again while a side is undecided. `sides` begins with the base. */
export async function countInstructions(
  prepared: PreparedCase,
  sides: string[],
  rig: Rig,
  journal: Journal,
): Promise<void> {
  const { run } = journal;
  const caseId = prepared.benchCase.id;
  const { hasHardware, hasValgrind } = await findInstructionCounters();
  const countsOf = (side: string): number => factsOf(run, 'instructions', { caseId, side }).length;
  const timeOf = (side: string): number => latestSample(run, caseId, side)?.elapsedMs ?? 0;
  const enough = Math.ceil(COUNTED_MS / Math.max(...sides.map(timeOf)));
  // A test's statement is repeated only to fill a sample. Any other @repeat may be what the workload is about.
  const asked = isFromTest(prepared.workload) ? Math.min(enough, MOST_OF_A_TEST) : prepared.workload.repeat;

  async function count(side: string, index: number): Promise<InstructionCount> {
    const usual = specOn(prepared, journal, side);
    const repeats = Math.min(usual.repeats, asked ?? enough);
    const spec = { ...usual, repeats, place: { index, copy: prepared.workload.sharesOutside ? 0 : index } };
    const isFirst = countsOf(side) === 0;
    const exact = hasValgrind && (isFirst || !hasHardware) ? await underValgrind(rig, spec) : undefined;
    const total = hasHardware
      ? (await countOnce(rig, spec, hardwareInstructions)).total
      : (exact?.total ?? 0);
    const details = isFirst &&
      exact && { functions: exact.functions, lines: changedLines(exact.lines, side, run.plan.sides) };
    return { total, countedBy: hasHardware ? 'hardware' : 'valgrind', ...details };
  }

  // A count does not mind a busy machine.
  const limit = pLimit(prepared.workload.sharesOutside ? 1 : Math.min(2, availableParallelism()));
  const rounds = roundsOfCounts(run, prepared.benchCase, sides, {
    most: countsInstructions(run.plan.conditions) ? MOST_COUNTS : 0,
    countsOf,
    isUndecided: ({ metrics, reach }) =>
      metrics.instructions?.verdict === 'inconclusive' && reach !== 'not-reached',
  });
  for (const due of rounds) {
    const counts = await Promise.allSettled(due.map((side) => limit(() => count(side, sides.indexOf(side)))));
    for (const [index, each] of counts.entries()) {
      if (each.status === 'rejected') throw each.reason;
      await journal.save({ type: 'instructions', caseId, side: due[index] ?? BASE, ...each.value });
    }
  }
}

async function underValgrind(rig: Rig, spec: ServerSpec): Promise<Costs> {
  const { workArea, timeoutSeconds } = rig;
  const launcher = callgrindLauncher(await workArea.socketFolder(spec.place?.index ?? 0));
  const start = { launcher, preload: await workArea.library(MARK_SOURCE) };
  const patient = { ...rig, timeoutSeconds: Math.min(timeoutSeconds * VALGRIND_SLOWDOWN, 2e6) };
  return countOnce(patient, { ...spec, start }, callgrindInstructions);
}

/** For one execution of the measured step alone, undelayed. */
function countOnce(rig: Rig, spec: ServerSpec, counter: Instrument<Costs>): Promise<Costs> {
  const driver = driverOf(spec.prepared.workload);
  return withReadyServer(rig, spec, async (ready) => {
    const overhead = driver.runOverhead && (await counter(ready, async () => driver.runOverhead?.(ready)));
    await setCacheState(ready);
    const { total, functions, lines } = await counter(ready, () => runOneByOne(ready));
    const once = (count: number, extra = 0): number => Math.round(Math.max(0, count - extra) / spec.repeats);
    const each = (
      counts: Record<string, number>,
      extra: Record<string, number> = {},
    ): Record<string, number> =>
      pickBy(
        mapValues(counts, (count, key) => once(count, extra[key])),
        Boolean,
      ) as Record<string, number>;
    return {
      total: Math.max(0, total - (overhead?.total ?? 0)) / spec.repeats,
      functions: each(functions, overhead?.functions),
      lines: mapValues(lines, (inFile, file) => each(inFile, overhead?.lines[file])),
    };
  });
}

/** Whether a backend has to wait for its next statement changes its count, so it always must. */
async function runOneByOne(ready: ReadyServer): Promise<void> {
  for (let done = 0; done < ready.repeats; done++) {
    await driverOf(ready.prepared.workload).run({ ...ready, repeats: 1 });
    while (statFields(ready.session.backendPid)?.[0] === 'R') await sleep(1);
  }
}

/** Of a side, the lines that it adds. Of the base, those that any side removes. */
function changedLines(all: Costs['lines'], side: string, sides: Side[]): Costs['lines'] {
  const lines: Costs['lines'] = {};
  const changes = sides.filter(({ name }) => side === BASE || name === side).flatMap((each) => each.changes);
  for (const { path, oldPath, hunks } of changes) {
    for (const { oldStart, oldCount, newStart, newCount } of hunks) {
      const [file, start, count] = side === BASE ? [oldPath, oldStart, oldCount] : [path, newStart, newCount];
      Object.assign((lines[file] ??= {}), countsIn(all[file], start, count));
    }
  }
  return lines;
}
