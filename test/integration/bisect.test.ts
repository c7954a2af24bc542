import { afterEach, expect, test } from 'vitest';
import { expectNothingLeft, patchbenchIn, said } from '../support/cli';
import { SMALL } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { fingerprint } from '../support/git';
import { BREAK, BUMP, makeHistory, MEND } from '../support/history';
import { MORE_WAL } from '../support/planted';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);

test('a bisection by WAL gets past a broken commit, a catalog bump and a kill', async () => {
  const { repo, ids } = makeHistory(makeFolder(), [[], [BREAK], [MEND, BUMP], [MORE_WAL]]);
  const before = fingerprint(repo);
  const options = '--workload bulk_update --metric wal --reps 2 --sampling fresh --no-layouts'.split(' ');
  const killed = cli.start(['bisect', ids[0], 'HEAD', '--repo', repo, ...options, ...SMALL]);
  await said(killed, /Passing over[^]*Over \d commit/);
  killed.kill('SIGKILL');
  await killed;

  const result = await cli.json(['resume']);
  expect(result).toMatchObject({ status: 'complete', outcome: 'found', skipped: [ids[2]] });
  expect(result.culprits).toMatchObject([{ commit: ids[4], subject: 'Change 4', functions: ['ExecUpdate'] }]);
  expect((await cli.start(['show', result.id])).stdout).toMatch(
    new RegExp(
      `^${ids[4].slice(0, 10)} made bulk_update.* worse in wal[^]*fresh pairs: wal\\s(\\+[1-9]|[1-9][\\d.]*x)`,
    ),
  );
  expect(fingerprint(repo)).toBe(before);
});
