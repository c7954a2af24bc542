import { expect, test } from 'vitest';
import { planRun } from '../../src/plan/plan';
import { keptBy } from '../../src/plan/review';
import { whyNothingToRun } from '../../src/plan/workloads';
import { temporaryFolders, writeFiles } from '../support/folders';
import { initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const fn = (name, body) => `int\n${name}(void)\n{\n\t${body}\n}\n`;
const TREE = {
  'src/include/a.h': `#define INNER(x) \\\n\t((x) + 1)\n#define OUTER(x) INNER(x)\n\ntypedef struct Tag\n{\n\tint\t\tfield;\n} Thing;\n\nstatic inline ${fn('quick', 'return 2;')}#define UNUSED 3\n`,
  'src/include/lib/template.h': `SCOPE ${fn('MAKE_NAME', 'return 4;')}`,
  'src/backend/one.c': `${fn('uses_outer', 'return OUTER(0);')}${fn('uses_type', 'Thing t;')}`,
  'src/backend/two.c': `#include "lib/template.h"\n#include "part.c"\nstatic const int table[] = {\n\t5,\n};\n${fn('uses_quick', 'return quick() + table[0];')}`,
  'src/backend/part.c': fn('PART', 'return 6;'),
  'contrib/pgstattuple/pgstatindex.c': fn('pgstatindex_impl', 'return 7;'),
  'src/backend/access/heap/vacuumlazy.c': fn('lazy_scan_heap', 'return 10;'),
  'src/backend/access/nbtree/nbtree.c': fn('btvacuumscan', 'return read_stream_next_buffer(11);'),
  'src/bin/pg_dump/dump.c': fn('main', 'return 8;'),
  'doc/src/sgml/a.sgml': '9\n',
};

function planEdits(edits, conditions = {}) {
  const repo = initRepository(makeFolder(), TREE);
  for (const [file, text] of edits) writeFiles(repo, { [file]: TREE[file].replace(text, '$& /**/ + 0') });
  return planRun({ repo, conditions });
}

test.each([
  ['a macro inside another', 'src/include/a.h', '(x) + 1', ['one.c', 'uses_outer', [4]]],
  ["a struct's field", 'src/include/a.h', 'field', ['one.c', 'uses_type', [9]]],
  ['an inline function', 'src/include/a.h', 'return 2', ['two.c', 'uses_quick', []]],
  ['a template', 'src/include/lib/template.h', 'return 4', ['two.c', 'uses_quick', []]],
  ['a table', 'src/backend/two.c', '5', ['two.c', 'uses_quick', [9]]],
  ['a .c file that another includes', 'src/backend/part.c', 'return 6', ['two.c', 'uses_quick', []]],
])('a change to %s is followed to its users', async (_, file, text, [user, name, lines]) => {
  const { plan } = await planEdits([[file, text]]);
  expect(plan.sides[1].changes[0].hunks[0].users).toEqual([
    { path: `src/backend/${user}`, functions: [name], lines },
  ]);
  expect(plan.search).toBeDefined();
});

test.each([
  ['doc/src/sgml/a.sgml', '9', /only documentation, tests/],
  ['src/bin/pg_dump/dump.c', 'return 8', /only client programs/],
  ['src/include/a.h', 'UNUSED 3', /a\.h cannot be followed to any function/],
])('a patch to %s alone is told so without a search', async (file, text, message) => {
  const { plan } = await planEdits([[file, text]]);
  expect([plan.search, whyNothingToRun(plan)]).toEqual([undefined, expect.stringMatching(message)]);
});

test("an I/O workload's hint spares the search only if no other file is changed", async () => {
  const hinted = ['contrib/pgstattuple/pgstatindex.c', 'return 7'];
  const plans = [await planEdits([hinted]), await planEdits([hinted, ['src/backend/one.c', 'OUTER(0)']])];
  expect(plans.map(({ plan }) => [!!plan.search, keptBy(plan)])).toEqual([
    [false, ['pgstatindex']],
    [true, ['pgstatindex']],
  ]);
});

test.each([
  ['is reviewed in full', 'heap/vacuumlazy.c', '10', {}, true],
  ['is left to that if it is about I/O', 'nbtree/nbtree.c', '11', {}, false],
  ['is left to that if a delay is asked for', 'heap/vacuumlazy.c', '10', { readDelaysMs: [2] }, false],
])('a patch to a vacuum that an I/O workload names %s', async (_, file, text, conditions, isReviewed) => {
  const { plan } = await planEdits([[`src/backend/access/${file}`, text]], conditions);
  expect([!!plan.sustains, plan.disk === 'local']).toEqual([isReviewed, isReviewed]);
});
