import { execa } from 'execa';
import { test } from 'vitest';
import { patchbenchIn } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { example, POSTGRES } from '../support/places';
import { figure, printPhases, timedRun } from './figures';
import { holdDisk } from './held-disk';

const makeFolder = temporaryFolders();

async function byHand(cli) {
  await using disk = await holdDisk(cli);
  const { stdout, durationMs } = await execa(`${import.meta.dirname}/by-hand.sh`, [
    POSTGRES,
    example('pgstatindex'),
    makeFolder(),
    disk.folder,
    '3',
  ]);
  const phases = {};
  for (const [, name, seconds] of stdout.matchAll(/^phase (\S+) (\S+)/gm)) {
    phases[name] = (phases[name] ?? 0) + Number(seconds);
  }
  return { phases, seconds: durationMs / 1000 };
}

test('three pairs of pgstatindex with empty caches, against the job done by hand', async () => {
  const cli = patchbenchIn(makeFolder(), { sharesCache: false });
  const ours = await timedRun(
    cli,
    ['run', example('pgstatindex'), '--io-method', 'io_uring', '--reps', '3'],
    { env: { CCACHE_DIR: undefined } },
  );
  printPhases(`Patchbench, ${ours.seconds} s`, ours.phases);
  const theirs = await byHand(cli);
  printPhases(`by hand, ${theirs.seconds} s`, theirs.phases);
  figure('our time over the baseline', ours.seconds / theirs.seconds, 'x', { most: 0.55 });
});
