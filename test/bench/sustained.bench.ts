/** What sustained loads find from the patch alone, and what they cost. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, test } from 'vitest';
import { sum } from '../../src/model/collections';
import { childrenOf, readKernelFile } from '../../src/system/procfs';
import { patchbenchIn, said, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { prepareToExplore } from '../support/survey';
import { figure } from './figures';
import { OVER_TIME, OVER_TIME_FRESH } from './regressions/over-time';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
beforeAll(prepareToExplore, 3_600_000);

test.each([
  ['for tuning', OVER_TIME, 5],
  ['fresh', OVER_TIME_FRESH, 4],
])('patches %s', async (_, patches, least) => {
  let found = 0;
  for (const [name, { edits, metrics }] of Object.entries(patches)) {
    const start = Date.now();
    const { comparisons } = await cli.json(['run', writePatch(makeFolder(), 'planted.patch', edits)]);
    const losses = comparisons.flatMap((each) => each.losses);
    found += Number(metrics.some((metric) => losses.includes(metric)));
    figure(`${name}, worse in ${losses.join() || 'nothing'}`, (Date.now() - start) / 1000, 's', {
      most: 600,
    });
  }
  figure('worse in the right metric', found, 'of 5', { least });
});

test('the base against itself', async () => {
  const loads = (await cli.json(['workloads'])).filter(({ name }) => name.startsWith('load_'));
  let alarms = 0;
  for (let run = 0; run < 10; run++) {
    const { name } = loads[run % loads.length];
    const { comparisons } = await cli.json(['run', '--noise', '--workload', name, '--time-limit', '60']);
    alarms += Number(comparisons.some(({ losses }) => losses.length > 0));
  }
  figure('with a loss', alarms, 'of 10', { most: 0 });
});

/** Two runs differ by more than the target, so this takes what is spent on recording, with every core busy. */
test('recording', async () => {
  const clients = availableParallelism();
  const options = ['--workload', 'load_queue', '--clients', `${clients}`, '--duration', '20', '--reps', '1'];
  const child = cli.start(['run', '--noise', ...options]);
  await said(child, /pair 1 of 1/);
  await sleep(4000);
  const below = (pid) => [pid, ...childrenOf(pid).flatMap(below)];
  const pids = below(child.pid);
  const cpuOf = (pid) =>
    existsSync(`/proc/${pid}`)
      ? sum(
          readdirSync(`/proc/${pid}/task`).map((task) =>
            parseInt(readKernelFile(`/proc/${pid}/task/${task}/schedstat`) ?? '0'),
          ),
        )
      : NaN;
  const before = pids.map(cpuOf);
  await sleep(10_000);
  const spent = pids
    .map((pid, at) => ({ ns: cpuOf(pid) - before[at], title: readKernelFile(`/proc/${pid}/cmdline`) ?? '' }))
    .filter(({ ns }) => ns >= 0);
  await child;
  const sessions = spent.filter(({ title }) => title.includes('[local]')).sort((a, b) => b.ns - a.ns);
  const recording = spent[0].ns + sum(sessions.slice(clients).map(({ ns }) => ns));
  figure('its share of all CPU', (100 * recording) / sum(spent.map(({ ns }) => ns)), '%', { most: 2 });
});

test('an hour', async () => {
  const child = cli.start([
    'run',
    '--noise',
    '--workload',
    'load_hot_updates',
    '--duration',
    '30m',
    '--reps',
    '1',
  ]);
  let megabytes = 0;
  const watch = setInterval(() => {
    megabytes =
      Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1]) / 1024;
  }, 10_000);
  await child.finally(() => clearInterval(watch));
  figure("the engine's peak size", megabytes, 'MB', { most: 300 });
});
