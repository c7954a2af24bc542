/** The explorer on real counting builds. Each patch goes wrong only on an input that no workload or test has. */
import { readFileSync, rmSync } from 'node:fs';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { expectNothingLeft, patchbenchIn, said, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { atStartOf } from '../support/planted';
import { prepareToExplore } from '../support/survey';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);
beforeAll(prepareToExplore, 1_800_000);

const LENGTH = '(int) VARSIZE_ANY_EXHDR(PG_GETARG_TEXT_PP(0))';
const FLAGS = ['--hunt', '--reps', '3', '--no-layouts', '--no-reach'];
const QUOTING = `-- @kind cpu
\\set width 20
-- @setup
CREATE TABLE t AS SELECT rpad(g::text, :width) AS s FROM generate_series(1, 50) g;
-- @measure
SELECT sum(length(quote_literal(s))) FROM t;`;

/** A hunt from a workload of short strings, for a patch that runs `code` at the start of quote_literal(). */
function huntFor(code, ...edits) {
  const folder = makeFolder({ 'quoting.sql': QUOTING });
  const patch = writePatch(folder, 'planted.patch', [
    atStartOf('utils/adt/quote.c', 'quote_literal', code),
    ...edits,
  ]);
  return { patch, args: ['run', patch, '--workload', `${folder}/quoting.sql`, ...FLAGS] };
}

test('a loss on long values is found, outlives a kill and its patch file, and is confirmed with its cause and script', async () => {
  const { patch, args } = huntFor(
    `if (${LENGTH} > 150) for (int i = ${LENGTH}; i > 0; i--) for (volatile int j = 0; j < i / 8; j++);`,
  );
  const killed = cli.start(args);
  await said(killed, /Exploring: /);
  const [{ id }] = await cli.json(['list']);
  const hasFound = () =>
    readFileSync(`${cli.home}/runs/${id}/journal.jsonl`, 'utf8').includes('"type":"found"');
  await vi.waitUntil(hasFound, { timeout: 240_000, interval: 500 });
  killed.kill('SIGKILL');
  await killed;
  rmSync(patch);
  expect((await cli.start(['confirm'])).exitCode).toBe(0);

  const { outcome, explored, comparisons, samples } = await cli.json(['resume']);
  expect({ outcome, explored }).toMatchObject({ outcome: 'slower', explored: { confirmed: 1 } });
  expect(explored.branchesTaken).toBeGreaterThan(5);
  const [{ caseId, workload, reproducer, cause, growth, speedup }] = comparisons;
  expect(cause).toMatchObject({ function: 'quote_literal', path: 'src/backend/utils/adt/quote.c' });
  expect(speedup.estimate).toBeLessThan(0.7);
  expect(growth.patch).toBeGreaterThan(Math.max(1.5, growth.base));
  expect(samples.filter((sample) => sample.caseId === caseId)).toHaveLength(6);
  expect(reproducer).toMatch(/^-- Elapsed: [\d.]+ ms on the base, [\d.]+ ms with the patch\./);
  expect(reproducer.trimEnd().split('\n').length).toBeLessThanOrEqual(25);
  const [, explanation, script] = (await cli.start(['show', id])).stdout.split('\n\n');
  expect([explanation.split(':')[0], script]).toEqual([workload, reproducer.trimEnd()]);
  expect((await cli.start(['confirm', id])).stderr).toContain('is not exploring');
});

test('a crash past a threshold is the outcome', async () => {
  const { outcome, failures } = await cli.json(huntFor(`if (${LENGTH} > 1000) abort();`).args, {
    exitCode: 1,
  });
  expect(outcome).toBe('crashes');
  expect(failures[0]).toMatchObject({
    kind: 'crash',
    reproducer: expect.stringMatching(/the server crashes[^]*quote_/),
  });
});

test('a wrong value past a threshold is a wrong result, though the workload only adds up lengths and the patch adds a test', async () => {
  const { args } = huntFor(
    `if (${LENGTH} > 1000) fcinfo->args[0].value = DirectFunctionCall1(text_reverse, PG_GETARG_DATUM(0));`,
    ['src/test/regress/sql/text.sql', /$/, "select quote_literal('a') as q;\n"],
    [
      'src/test/regress/expected/text.out',
      /$/,
      "select quote_literal('a') as q;\n  q  \n-----\n 'a'\n(1 row)\n\n",
    ],
  );
  const { outcome, comparisons } = await cli.json(args);
  expect(outcome).toBe('wrong-results');
  expect(comparisons[0].reproducer).toContain('gives other rows with the patch');
});
