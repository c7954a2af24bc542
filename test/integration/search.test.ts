import { readFileSync } from 'node:fs';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { loadCatalogue } from '../../src/workload/catalogue';
import { isPlain } from '../../src/workload/parse';
import { expectNothingLeft, patchbenchIn, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { IS_PINNED } from '../support/places';
import { atStartOf, spin } from '../support/planted';
import { surveyOfBase } from '../support/survey';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);

let survey;
beforeAll(async () => void (survey = await surveyOfBase()), 1_800_000);

test('every built-in workload proves that it does its job, and calls the functions that it names', async () => {
  const all = [...survey.workloads, ...survey.scripts];
  expect(all.filter(({ failure }) => failure)).toEqual([]);
  const callsOf = (wanted) => all.find(({ name }) => name === wanted).calls;
  // A workload may also name a function that only other versions have.
  const isKnown = (name) => IS_PINNED || all.some(({ calls }) => calls[name]);
  const unproved = (await loadCatalogue()).workloads
    .filter(isPlain)
    .flatMap(({ name, reaches }) =>
      reaches.filter((each) => isKnown(each) && !callsOf(name)[each]).map((each) => `${name}: ${each}`),
    );
  expect(unproved).toEqual([]);
  expect(callsOf('cached_scan')).toMatchObject({ heap_beginscan: 1, int4_sum: 100_000 });
  expect(callsOf('contrib/cube/sql/cube.sql').cube_in).toBeGreaterThan(1000);
});

test('a patch alone is reviewed with a workload, a statement of the tests, and word of what nothing ran', async () => {
  const folder = makeFolder();
  const patch = writePatch(folder, 'any.patch', [
    atStartOf('executor/nodeSetOp.c', 'ExecSetOp', 'pg_usleep(0);'),
    atStartOf('utils/adt/dbsize.c', 'pg_size_bytes', spin(100_000)),
    atStartOf('utils/adt/dbsize.c', 'pg_tablespace_size_oid', 'if (PG_NARGS() > 9)\n\t\tpg_usleep(0);'),
  ]);
  const suggestions = await cli.json(['suggest', patch, '--save', folder]);
  const chosen = suggestions.filter(({ isChosen }) => isChosen);
  expect(chosen.map(({ source, linesReached }) => [source, linesReached]).sort()).toEqual([
    ['catalogue', 1],
    ['regress', 1],
  ]);
  const fromTest = chosen.find(({ source }) => source === 'regress');
  expect(readFileSync(fromTest.path, 'utf8')).toMatch(
    /@from +src\/test\/regress\/sql\/dbsize.sql:\d+[^]*@measure\n.*pg_size_bytes/,
  );

  const result = await cli.json(['run', patch, '--reps', '4', '--no-layouts', '--no-explore']);
  expect(result.comparisons.map(({ workload }) => workload).sort()).toEqual(
    chosen.map(({ workload }) => workload).sort(),
  );
  const [worst] = result.comparisons;
  expect(worst).toMatchObject({
    workload: fromTest.workload,
    verdict: 'slower',
    reach: 'reached',
    metrics: { instructions: { verdict: 'worse' } },
  });
  expect(worst.findings.map(({ code }) => code)).toContain('from-a-test');
  const text = (await cli.start(['show', result.id, '--format', 'details'])).stdout.replace(/\s+/g, ' ');
  expect(text).toMatch(
    /Exercised: 2 of 4 changed lines with code, in 2 of 3 hunks; nothing ran dbsize.c:\d+ pg_tablespace_size_oid\(\)/,
  );
  expect((await cli.start(['workloads', worst.workload, '--run', result.id])).stdout).toBe(
    readFileSync(fromTest.path, 'utf8').trimEnd(),
  );
});

test("a crash that only the search meets is the outcome, and its script crashes the patch's own psql", async () => {
  const folder = makeFolder();
  const patch = writePatch(folder, 'crash.patch', [
    atStartOf(
      'utils/adt/dbsize.c',
      'pg_size_bytes',
      "if (strchr(text_to_cstring(PG_GETARG_TEXT_PP(0)), 'P')) abort();",
    ),
  ]);
  const { id, outcome, failures, samples } = await cli.json(['run', patch], { exitCode: 1 });
  expect([outcome, samples]).toEqual(['crashes', []]);
  expect(failures).toMatchObject([
    { kind: 'crash', statement: expect.stringContaining('pg_size_bytes(size)') },
  ]);
  expect((await cli.start(['show', id])).stdout).toMatch(/^Outcome: crashes[^]*statement:\n +SELECT size/);
  const { stdout: input } = await cli.start(['show', id, '--format', 'sql']);
  const { stderr } = await cli.start(['psql', id, 'patch', '--', '-f', '-'], { input });
  expect(stderr).toContain('server closed the connection');
});

test("a macro is followed to the workloads that use it, and the patch's own test is tried", async () => {
  const suggestions = await cli.json([
    'suggest',
    writePatch(makeFolder(), 'macro.patch', [
      ['contrib/hstore/hstore.h', /(#define HS_COUNT\(hsp_\) )\(/, '$1(0 + '],
      ['contrib/hstore/sql/hstore.sql', /$/, "\nSELECT akeys('mine=>1');\nSELECT nonesuch(akeys('a=>1'));\n"],
    ]),
  ]);
  expect(suggestions[0]).toMatchObject({ source: 'catalogue', linesReached: 1, linesChanged: 1 });
  expect(suggestions.filter(({ source }) => source === 'regress').map(({ title }) => title)).toEqual([
    "SELECT akeys('mine=>1')",
  ]);
});

test.each([
  [
    'an error',
    ['contrib/cube/cube.c', /ARRNELEMS\(ll\) != dim\)\s+ereport\(ERROR/, '$& + 0'],
    /^Failing: SELECT cube/,
  ],
  [
    'the first execution in a session',
    atStartOf('regex/regc_pg_locale.c', 'store_match', 'pg_usleep(0);'),
    /^In a new session: /,
  ],
])('code that only %s runs gets a workload from the tests', async (_, edit, title) => {
  const [best] = await cli.json(['suggest', writePatch(makeFolder(), 'rare.patch', [edit])]);
  expect(best).toMatchObject({ source: 'regress', isChosen: true, title: expect.stringMatching(title) });
  expect(best.linesReached).toBeGreaterThan(0);
});
