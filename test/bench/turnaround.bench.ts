import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'vitest';
import { percentile } from '../../src/model/collections';
import { patchbenchIn, writePatch } from '../support/cli';
import { cloneWithPatch } from '../support/editor';
import { temporaryFolders, writeFiles } from '../support/folders';
import { example } from '../support/places';
import { figure, printPhases, timedRun } from './figures';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const runExample = (name, ...options) =>
  timedRun(cli, ['run', example(name), '--io-method', 'io_uring', ...options]);
const median = (values) => percentile(values, 0.5);

test('a warm run', async () => {
  await runExample('pgstatindex', '--reps', '1');
  const { seconds, phases, gapsSeconds } = await runExample('pgstatindex', '--reps', '5');
  printPhases('five pairs of pgstatindex', phases);
  figure('whole run over its timed statements', seconds / phases.timed, 'x', { most: 1.3 });
  figure('longest gap between read-only samples', Math.max(...gapsSeconds), 's', { most: 0.5 });
});

test('between samples of a VACUUM, at medium and at large', async () => {
  const gapsAt = async (size) =>
    (
      await runExample(
        'bloom_vacuum',
        '--size',
        size,
        '--reps',
        '2',
        '--no-reach',
        '--disk',
        'fuse',
        '--read-delay',
        '0',
      )
    ).gapsSeconds;
  const [medium, large] = [await gapsAt('medium'), await gapsAt('large')];
  figure('longest gap between VACUUM samples', Math.max(...medium), 's', { most: 1 });
  figure('gap at ten times the data', median(large) / median(medium), 'x', { most: 10 });
});

test.each([
  ['contrib/pgstattuple/pgstatindex.c', '/* -- init counters -- */'],
  ['src/backend/executor/nodeFunctionscan.c', 'estate = node->ss.ps.state;'],
  ['src/backend/access/nbtree/nbtree.c', 'num_pages = RelationGetNumberOfBlocks(rel);'],
])('after an edit to %s', async (file, place) => {
  const repo = cloneWithPatch(makeFolder());
  let run;
  for (let edits = 0; edits < 2; edits++) {
    writeFiles(repo, {
      [file]: readFileSync(`${repo}/${file}`, 'utf8').replace(place, `$& elog(DEBUG5, "${randomInt(1e9)}");`),
    });
    run = await timedRun(cli, ['run', '--workload', 'pgstatindex', '--reps', '1'], { cwd: repo });
  }
  figure(`first sample after an edit to ${file}`, run.firstSampleSeconds, 's', { most: 10 });
});

test('a catalog version bump, and back', async () => {
  const patch = writePatch(makeFolder(), 'bump.patch', [
    [
      'src/include/catalog/catversion.h',
      /(CATALOG_VERSION_NO\s+)\d+/,
      `$1${randomInt(203000000, 299999999)}`,
    ],
  ]);
  const bumped = await timedRun(cli, [
    'run',
    patch,
    '--workload',
    'pgstatindex',
    '--size',
    'small',
    '--reps',
    '1',
  ]);
  figure('build after a catalog version bump', bumped.phases.build, 's', { most: 60 });
  figure(
    'first sample, back on a base built before',
    (await runExample('pgstatindex', '--reps', '1')).firstSampleSeconds,
    's',
    { most: 10 },
  );
});
