import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { afterEach, expect, test } from 'vitest';
import { expectNothingLeft, inPgstatindex, patchbenchIn, writePatch } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { PATCH, POSTGRES } from '../support/places';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const patchOf = (...edits) => writePatch(makeFolder(), 'bad.patch', edits);
afterEach(expectNothingLeft);

test('a patch that does not compile ends in one message, with the file and line', async () => {
  const [file, place] = inPgstatindex('');
  const line = readFileSync(`${POSTGRES}/${file}`, 'utf8').split(place)[0].split('\n').length;
  const { exitCode, stdout, stderr } = await cli.start([
    'run',
    patchOf(inPgstatindex('nonesuch++;')),
    '--size',
    '20000',
  ]);
  expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: '' });
  expect(stderr.split('patchbench: ').slice(1)).toEqual([
    expect.stringMatching(`^"patch" does not build:\n${file}:${line}:\\d+: error: 'nonesuch' undeclared`),
  ]);
});

test.each([
  [
    'crashes',
    'raise(SIGSEGV);',
    /"patch" failed on pgstatindex: [^]*terminated by signal 11[^]*SELECT \* FROM pgstatindex/,
  ],
  [
    'hangs, deaf to every signal',
    '{ sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, NULL); for (;;); }',
    /"patch" failed on pgstatindex: timed out after 4 s/,
  ],
])('a side that %s is named, and the other cases go on', async (what, code, message) => {
  const patch = patchOf(
    ['contrib/pgstattuple/pgstatindex.c', '#include "postgres.h"\n', '$&#include <signal.h>\n'],
    inPgstatindex(code),
  );
  const result = await cli.json(
    ['run', patch, ...QUICK, '--workload', 'pgstatindex,seq_scan', '--reps', '2', '--timeout', '4'],
    { exitCode: 1 },
  );
  expect(result.outcome).toBe('crashes');
  expect(result.failures).toEqual([
    {
      workload: 'pgstatindex',
      side: 'patch',
      message: expect.stringMatching(message),
      kind: what === 'crashes' ? 'crash' : 'hang',
      statement: expect.stringContaining("SELECT * FROM pgstatindex('t_pkey')"),
      reproducer: expect.stringMatching(/^\\set rows 20000$[^]*CREATE TABLE[^]*FROM pgstatindex/m),
    },
  ]);
  expect(result.comparisons).toMatchObject([{ workload: 'seq_scan', pairs: 2 }]);
  expect(result.samples).toHaveLength(5);
});

test('a side whose initdb fails is named, with the reason, and the other sides go on', async () => {
  const patch = patchOf([
    'src/backend/catalog/system_views.sql',
    'CREATE VIEW pg_roles',
    'CREATE VEIW pg_roles',
  ]);
  const result = await cli.json(['run', patch, '--side', `sound=${PATCH}`, ...QUICK, '--reps', '1'], {
    exitCode: 1,
  });
  expect(result.failures).toMatchObject([
    { side: 'patch', message: expect.stringMatching(/initdb failed:[^]*syntax error at or near "VEIW"/) },
  ]);
  expect(result.comparisons).toMatchObject([{ side: 'sound' }]);
  expect(result.sides.map(({ outcome }) => outcome)).toEqual([undefined, 'crashes', 'unknown']);
});

test('a patch that changes the catalogs loads its own cluster, with the same random data', async () => {
  const patch = patchOf([
    'src/backend/catalog/system_views.sql',
    'CREATE VIEW pg_roles',
    'CREATE VIEW pg_planted AS SELECT 1;\n$&',
  ]);
  const setup = '-- @setup\nCREATE TABLE t AS SELECT random() FROM generate_series(1, 100);\n';
  const file = `${makeFolder({ 'random.sql': `${setup}-- @measure\nSELECT * FROM t;\n-- @check\nSELECT to_regclass('pg_planted');` })}/random.sql`;
  const {
    id,
    samples: [base, own],
  } = await cli.json(['run', patch, ...QUICK, '--workload', file, '--reps', '1']);
  expect(own.resultDigest).toBe(base.resultDigest);
  expect(own.checkDigest).not.toBe(base.checkDigest);
  expect((await cli.start(['show', id, '--format', 'details'])).stdout.replace(/\s+/g, ' ')).toContain(
    'loaded apart with the same seed for "patch" (it may change the system catalogs',
  );
});

test('a new catalog version gets into every file that uses it, and out again', async () => {
  const header = 'src/include/catalog/catversion.h';
  const [original] = /\d{9}/.exec(readFileSync(`${POSTGRES}/${header}`, 'utf8'));
  const bump = [header, original, '209901011'];
  // An edit of its own makes each a new build, in the folder that the other has just used.
  const fresh = () => inPgstatindex(`elog(DEBUG5, "${randomInt(1e9)}");`);
  for (const [version, edits] of [
    ['209901011', [bump, fresh()]],
    [original, [fresh()]],
  ]) {
    const { facts, plan } = await cli.json([
      'run',
      patchOf(...edits),
      ...QUICK,
      '--workload',
      'pgstatindex',
      '--reps',
      '1',
    ]);
    const server = readFileSync(
      `${cli.home}/cache/builds/${facts.findLast(({ type }) => type === 'build').build.key}/bin/postgres`,
      'latin1',
    );
    expect([...new Set(server.match(/(?<=PG_\d\d_)\d{9}/g))]).toEqual([version]);
    expect(plan.sides[1].ownData).toBe(edits.length > 1 ? 'it changes the catalog version' : undefined);
  }
});

test('a setting with a dot that no module defines is not passed over', async () => {
  const { failures, outcome } = await cli.json(
    ['run', PATCH, ...QUICK, '--patch-set', 'pgstattuple.prefetch=on'],
    {
      exitCode: 1,
    },
  );
  expect(failures[0].message).toContain('no loaded module defines pgstattuple.prefetch');
  expect(outcome).toBe('unknown');
});
