import { readdirSync, readFileSync } from 'node:fs';
import { execaSync } from 'execa';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { probeLatency } from '../../src/disk/characterise';
import { findHome } from '../../src/system/paths';
import { expectNothingLeft, patchbenchIn } from '../support/cli';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);

const level = (ms) => ({ p10: ms, p50: ms, p90: ms, p99: ms });

test('a profile holds the example at its bandwidth, and the report says so', async () => {
  const profile = { profileVersion: 1, readMs: level(1), writeMs: level(1), flushMs: 5, mibPerSecond: 10 };
  const file = `${makeFolder({ 'narrow.json': JSON.stringify(profile) })}/narrow.json`;
  const options = ['--size', '300k', '--reps', '1', '--no-reach', '--disk-profile', file];
  const [{ delivered, patch, findings }] = (await cli.json(['run', '--example', ...options])).comparisons;
  // The disk can be late on a busy machine, but never early.
  expect(delivered.flushMs).toBeGreaterThan(4);
  expect(patch.deviceReadBytes / 2 ** 20 / (patch.elapsedMs / 1000)).toBeLessThan(10.5);
  expect(findings.find(({ code }) => code === 'at-disk-limit').message).toMatch(/"patch" moved [\d.]+ MiB/);
});

test("a real disk's profile is saved, leaves nothing there, and can be planned with", async () => {
  const folder = makeFolder();
  const probe = ['disk', 'probe', '--path', folder, '--save', `${folder}/mine.json`];
  const { exitCode, stderr } = await cli.start(probe);
  expect([exitCode, readdirSync(folder)], stderr).toEqual([0, ['mine.json']]);
  const saved = JSON.parse(readFileSync(`${folder}/mine.json`, 'utf8'));
  expect(Math.min(saved.readMs.p10, saved.writeMs.p10, saved.flushMs, saved.iops)).toBeGreaterThan(0);
  const plan = await cli.start(['run', '--example', '--disk-profile', `${folder}/mine.json`, '--dry-run']);
  expect(plan.stdout).toContain('mine.json disk');
  expect((await cli.start(probe)).stderr).toContain('is there already');
});

test('a disk whose reads take a second is probed with a few of them', async () => {
  const begun = Date.now();
  const { stdout } = await cli.start(['disk', 'probe', '--disk', 'fuse', '--read-delay', '1000']);
  expect(stdout).toMatch(/^fuse: a read takes 1,?000 ms/);
  expect(Date.now() - begun).toBeLessThan(24_000);
});

test('a folder without direct I/O has no latency, and any other that cannot be probed is an error', async () => {
  const [folder, prober] = [makeFolder(), { home: findHome(cli.home), signal: new AbortController().signal }];
  execaSync('mount', ['-t', 'ramfs', 'none', folder]);
  onTestFinished(() => void execaSync('umount', [folder]));
  expect([await probeLatency(prober, folder), readdirSync(folder)]).toEqual([{}, []]);
  await expect(probeLatency(prober, `${folder}/nonesuch`)).rejects.toThrow('cannot be probed (open: No such');
});
