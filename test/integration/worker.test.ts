/** The engine in a process of its own, as the editor runs it. This process plays the editor. */
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { spawnAsRoot } from '../../src/disk/helper-session';
import { lastFact } from '../../src/model/facts';
import { planRun } from '../../src/plan/plan';
import { readRun } from '../../src/store/journal';
import { findHome } from '../../src/system/paths';
import { conductInWorker } from '../../src/worker/client';
import { expectNothingLeft, patchbenchIn } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { POSTGRES } from '../support/places';

const makeFolder = temporaryFolders();
const home = findHome(patchbenchIn(makeFolder()).home);
afterEach(expectNothingLeft);

async function conduct(conditions, emit = () => undefined, more = {}) {
  const file = `${makeFolder({ 'nap.sql': '-- @measure\nSELECT pg_sleep(0.05);' })}/nap.sql`;
  const start = await planRun({ repo: POSTGRES, noise: true, workloads: [file], conditions });
  const host = {
    home,
    cacheCapBytes: Infinity,
    signal: new AbortController().signal,
    emit,
    leaving: new AbortController().signal,
    showStep: () => ({ write: () => undefined, end: async () => undefined }),
    explainRoot: () => undefined,
    launchAsRoot: async ({ argv }) => spawnAsRoot([], argv),
    ...more,
  };
  return conductInWorker({ name: 'start', args: [start] }, host);
}

test('a front end that is busy adds nothing to the samples', async () => {
  let stall;
  onTestFinished(() => clearInterval(stall));
  const { run } = await conduct({ disk: 'local', reps: 2 }, ({ activity }) => {
    if (activity !== 'sample') return;
    stall ??= setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500), 20);
  });
  expect(run.samples.map(({ elapsedMs }) => elapsedMs >= 50 && elapsedMs < 500)).toEqual([
    true,
    true,
    true,
    true,
  ]);
});

test('when the engine is killed, the front end says so, and the disk goes', async () => {
  let runId;
  const conducting = conduct({ disk: 'fuse', reps: 100 }, async (event) => {
    runId ??= event.runId;
    if (!event.message?.endsWith('base-again, pair 2 of 100')) return;
    process.kill(parseInt(lastFact(await readRun(home, runId), 'start').process), 'SIGKILL');
  });
  await expect(conducting).rejects.toThrow("The run's process ended unexpectedly (SIGKILL)");
  const { status, samples } = await readRun(home, runId);
  expect(status).toBe('interrupted');
  expect(samples.length).toBeGreaterThanOrEqual(2);
});

/** Leaves at the first sample, and gives the run when its process has ended it. */
async function leaveRun(conditions, more) {
  const leaving = new AbortController();
  let runId;
  function emit(event) {
    runId ??= event.runId;
    if (event.activity === 'sample') leaving.abort();
  }
  await conduct(conditions, emit, { ...more, leaving: leaving.signal }).catch((error) =>
    expect(error.message).toBe('The front end has left the run.'),
  );
  await vi.waitUntil(async () => (await readRun(home, runId)).status !== 'running', { timeout: 120_000 });
  return readRun(home, runId);
}

test('a run goes on without its front end, on a disk whose helper it started itself', async () => {
  const run = await leaveRun({ disk: 'fuse', directIo: [true], reps: 1 }, { elevator: [] });
  expect([run.status, run.samples.length], lastFact(run, 'end').message).toEqual(['complete', 2]);
});

test("a run whose helper is the front end's stops with it, says why, and blames no side", async () => {
  const run = await leaveRun({ disk: 'fuse', reps: 100 });
  expect([run.status, lastFact(run, 'failure')]).toEqual(['interrupted', undefined]);
  expect(lastFact(run, 'end').message).toContain("needs that window's sudo");
});
