/** A small CommitFest, swept over two accounts that have no Patchbench. */
import { readdirSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { pushEntry } from '../support/cfbot';
import { patchbenchIn, writePatch } from '../support/cli';
import { cloneWithPatch } from '../support/editor';
import { temporaryFolders, writeFiles } from '../support/folders';
import { commit, git } from '../support/git';
import { startHosts } from '../support/hosts';
import { CCACHE_DIR, DEV_CACHE, SHARED_HOME } from '../support/places';
import { atStartOf, spin } from '../support/planted';
import { surveyOfBase } from '../support/survey';
import { figure } from './figures';
import { REFACTORINGS } from './regressions/refactorings';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
let hosts;
afterAll(() => hosts?.stop());

const HARMLESS = ['no-change', 'unknown'];
const inReverse = (code) => [atStartOf('utils/adt/varlena.c', 'text_reverse', code)];
/** The edits of each entry, and the outcomes that are right for it. */
const ENTRIES = [
  [inReverse(spin(500)), ['slower']],
  [[atStartOf('executor/nodeHashjoin.c', 'ExecHashJoinOuterGetTuple', spin(200))], ['slower']],
  [[atStartOf('utils/adt/numeric.c', 'numeric_mul', 'abort();')], ['crashes']],
  [inReverse('this is not C;'), ['does-not-build']],
  ...[
    'hash_bucket_for_loop',
    'limit_condition_inverted',
    'concatenation_uses_max',
    'numeric_strip_for_loop',
  ].map((name) => [REFACTORINGS[name], HARMLESS]),
  [[['doc/src/sgml/intro.sgml', 'Preface', 'Foreword']], ['nothing-to-measure']],
  [[['src/test/regress/sql/boolean.sql', /$/, 'SELECT true;\n']], ['nothing-to-measure']],
  [[['src/backend/utils/adt/bool.c', 'Functions for', 'The functions of']], ['nothing-to-measure']],
];

test('twelve entries, and then one that has changed', async () => {
  const cfbot = cloneWithPatch(makeFolder());
  const push = (number, edits) =>
    pushEntry(cfbot, number, () => git(cfbot, 'apply', writePatch(makeFolder(), 'entry.patch', edits)));
  ENTRIES.forEach(([edits], index) => push(index + 1, edits));
  git(cfbot, 'checkout', '--quiet', '--detach');
  commit(cfbot, 'An older master', { HISTORY: 'Older.\n' });
  git(cfbot, 'branch', 'older');
  pushEntry(cfbot, 12, () => writeFiles(cfbot, { HISTORY: 'Edited.\n' }), { base: 'older' });
  const right = [...ENTRIES.map(([, outcomes]) => outcomes), ['does-not-apply']];

  await surveyOfBase();
  hosts = await startHosts(makeFolder, ['a', 'b']);
  const lent = readdirSync(`${SHARED_HOME}/cache`).filter((name) =>
    ['builds', 'objects', 'survey'].includes(name),
  );
  hosts.lend([
    ...lent.map((name) => [`${SHARED_HOME}/cache/${name}`, name]),
    [`${CCACHE_DIR}/patchbench`, 'ccache'],
  ]);
  Object.assign(cli.env, hosts.env, { PATCHBENCH_CFBOT_URL: cfbot });
  async function sweep(name) {
    const start = Date.now();
    const numbers = right.map((_, index) => `${index + 1}`);
    const options = ['--base', 'HEAD', '--no-explore', '--time-limit', '20', '--out', `${DEV_CACHE}/sweep`];
    const rows = await cli.json(['sweep', ...numbers, ...options, '--on', 'a,b']);
    figure(name, (Date.now() - start) / 1000, 's');
    return rows.toSorted((a, b) => a.entry - b.entry);
  }

  const rows = await sweep('the first sweep');
  for (const { entry, outcome, reason } of rows) console.log(`  ${entry}: ${outcome}. ${reason}`);
  const count = rows.filter(({ outcome }, index) => right[index].includes(outcome)).length;
  figure('rows that are right', count, 'of 12', { least: 12 });
  expect.soft(rows.slice(0, 3).filter(({ reproducer }) => reproducer)).toHaveLength(3);

  push(4, inReverse('__asm__ volatile("");'));
  const again = await sweep('the second');
  const reviewed = again.filter(({ reviewedAt }, index) => reviewedAt !== rows[index].reviewedAt);
  expect(reviewed.map(({ entry }) => entry)).toEqual([4]);
});
