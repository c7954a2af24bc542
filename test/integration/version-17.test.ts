/** The main path on PostgreSQL 17. */
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { execaSync } from 'execa';
import { afterEach, expect, test } from 'vitest';
import { expectNothingLeft, patchbenchIn } from '../support/cli';
import { SMALL } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { HOME_17, POSTGRES_17 } from '../support/places';
import { atStartOf, spin } from '../support/planted';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder(), { sharesCache: false });
afterEach(expectNothingLeft);

/** Without optimisation, the one long build takes half the time. */
const FLAGS = [...SMALL, '--meson-option=-Dbuildtype=plain', '--no-layouts', '--reps', '4'];

test('a cost in a sum is reached, and found slower', { timeout: 1_800_000 }, async () => {
  mkdirSync(`${HOME_17}/cache`, { recursive: true });
  symlinkSync(`${HOME_17}/cache`, `${cli.home}/cache`);
  const [file, text, replacement] = atStartOf('utils/adt/numeric.c', 'int4_sum', spin(1000));
  const input = readFileSync(`${POSTGRES_17}/${file}`, 'utf8').replace(text, replacement);
  const diff = ['-u', '--label', `a/${file}`, '--label', `b/${file}`, file, '-'];
  const { stdout } = execaSync('diff', diff, { cwd: POSTGRES_17, input, reject: false });
  const patch = `${makeFolder({ 'sum.patch': `${stdout}\n` })}/sum.patch`;

  const result = await cli.json(['run', patch, '--workload', 'cached_scan', ...FLAGS], {
    cwd: POSTGRES_17,
    env: { CCACHE_DIR: undefined },
  });
  expect(result.outcome).toBe('slower');
  expect(result.comparisons).toMatchObject([{ verdict: 'slower', reach: 'reached' }]);
  expect((await cli.start(['show', result.id])).stdout).toContain('PostgreSQL 17.12');
});
