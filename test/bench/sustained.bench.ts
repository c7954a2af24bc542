/** What sustained loads find from the patch alone, and what they cost. */
import { readFileSync } from 'node:fs';
import { beforeAll, test } from 'vitest';
import { patchbenchIn, writePatch } from '../support/cli';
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
