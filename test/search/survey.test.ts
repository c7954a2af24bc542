/** What a base borrows of another's survey, and what it runs itself. The trees are tiny, and no server is run. */
import path from 'node:path';
import { range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import { openRepository } from '../../src/git/repository';
import { ensureSurvey } from '../../src/search/survey';
import { findHome } from '../../src/system/paths';
import { temporaryFolders } from '../support/folders';
import { commit, git, initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const REGRESS = 'src/test/regress';
const [SORT, SCAN] = ['src/backend/sort.c', 'src/backend/scan.c'];
const inC = (functions) =>
  Object.entries(functions)
    .map(([name, body]) => `void\n${name}(void)\n{\n\t${body}\n}\n`)
    .join('\n');
const SORTING = { sort: 'swap();', swap: '', spill: '' };
const others = (from, to, body) =>
  Object.fromEntries(range(from, to).map((index) => [`src/f${index}.c`, inC({ [`f${index}`]: body })]));
const FILES = {
  [SORT]: inC(SORTING),
  [SCAN]: inC({ scan: '' }),
  ...others(0, 18, ''),
  [`${REGRESS}/parallel_schedule`]: 'test: test_setup sorts scans\n',
  ...Object.fromEntries(['test_setup', 'sorts', 'scans'].map((name) => [`${REGRESS}/sql/${name}.sql`, ''])),
};
const CALLS = {
  sorting: { sort: 1, swap: 9 },
  scanning: { scan: 5 },
  sorts: { sort: 2 },
  scans: { scan: 1 },
};
const WORKLOADS = ['sorting', 'scanning'].map((name) => ({ name, text: name }));
const ALL = ['test_setup', 'sorts', 'scans', 'sorting', 'scanning'];
const shortly = (name) => path.basename(name, '.sql');

/** Gives a function that commits some files, and surveys that base for a patch to one function. */
async function surveyor(firstBase = {}) {
  const home = findHome(makeFolder({}, '/dev/shm'));
  const first = initRepository(makeFolder(), FILES);
  async function survey(files, { patched, workloads = WORKLOADS, folder = first, fails, ...spec } = {}) {
    const tree = commit(folder, 'Next', files);
    const repo = await openRepository(folder);
    onTestFinished(() => repo[Symbol.asyncDispose]());
    const { isForeign, options = [], compiler = 'gcc' } = spec;
    const key = [tree, compiler, ...options].join();
    const base = {
      tree,
      build: { value: { key } },
      spec: { isForeign, configuration: { usual: { options } } },
    };
    const changes = patched ? [{ path: SORT, oldPath: SORT, hunks: [{ functions: [patched] }] }] : [];
    const ran = [];
    async function measure(_means, _base, parts, keep) {
      for (const part of parts) {
        const names = part.suite?.scripts.map(({ file }) => file) ?? [part.workload.name];
        ran.push(...names.map(shortly));
        const answers = part.workload && { resultDigest: key };
        const given = (name) => ({
          name,
          calls: { ...CALLS[shortly(name)], [key]: 1 },
          elapsedMs: 1,
          answers,
        });
        await keep(
          part,
          fails ? [{ ...given(part.suite?.folder ?? names[0]), failure: fails }] : names.map(given),
        );
      }
    }
    const means = { repo, builder: { home }, emit: () => undefined };
    const result = await ensureSurvey(means, base, { workloads, changes }, measure);
    const all = [...result.workloads, ...result.scripts];
    const namesOf = (holds) => all.filter(holds).map(({ name }) => shortly(name));
    return {
      ran,
      key,
      all,
      names: namesOf(() => true),
      fresh: namesOf(({ calls }) => calls[key]),
      answered: namesOf(({ answers }) => answers),
    };
  }
  expect((await survey({}, firstBase)).ran).toEqual(ALL);
  return Object.assign(survey, { folder: first });
}

test('a base keeps its own answers, and a neighbour borrows the calls without them', async () => {
  const survey = await surveyor();
  expect(await survey({}, { patched: 'spill' })).toMatchObject({
    ran: [],
    answered: ['sorting', 'scanning'],
  });
  const near = await survey({ [SCAN]: inC({ scan: 'more();' }) }, { patched: 'swap' });
  expect(near).toMatchObject({ ran: [], fresh: [], answered: [] });
  expect(near.all.map(({ calls }) => calls.sort)).toEqual([1, undefined, undefined, 2, undefined]);
  expect(await survey({}, { compiler: 'clang' })).toMatchObject({ ran: [], answered: [] });
});

test.each([
  ['is new', 'merge', { [SORT]: inC({ ...SORTING, sort: 'swap(); merge();', merge: '' }) }],
  ['has changed', 'swap', { [SORT]: inC({ ...SORTING, swap: 'more();' }) }],
  ['has lost a caller', 'swap', { [SORT]: inC({ ...SORTING, sort: '' }) }],
])('for a function that %s, what runs its file is measured again, once', async (_, patched, files) => {
  const survey = await surveyor();
  const { ran, key, all, ...first } = await survey(files, { patched });
  expect(ran).toEqual(['sorting', 'test_setup', 'sorts']);
  expect(first).toMatchObject({ fresh: ['sorting', 'sorts'], answered: ['sorting'] });
  expect(first.names.toSorted()).toEqual(ALL.toSorted());
  expect(all[0].answers).toEqual({ resultDigest: key });
  const again = await survey({}, { patched });
  expect([again.ran, again.all]).toEqual([[], all]);
});

test('a new caller in another file leads to what runs that caller', async () => {
  const survey = await surveyor();
  const { fresh } = await survey({ [SCAN]: inC({ scan: 'swap();' }) }, { patched: 'swap' });
  expect(fresh).toContain('scanning');
});

test("neither a comment, another function of the file, nor the patch's own new function is cause for doubt", async () => {
  const survey = await surveyor();
  const files = { [SORT]: inC({ ...SORTING, swap: '/* nothing */', spill: 'more();' }) };
  expect((await survey(files, { patched: 'swap' })).ran).toEqual([]);
  expect((await survey({}, { patched: 'more' })).ran).toEqual([]);
});

test('new and changed tests wait for a patch that nothing is known to run, and a removed one is gone', async () => {
  const survey = await surveyor();
  const files = {
    [`${REGRESS}/parallel_schedule`]: 'test: test_setup sorts spills\n',
    [`${REGRESS}/sql/sorts.sql`]: 'SELECT 1;',
    [`${REGRESS}/sql/spills.sql`]: 'SELECT 2;',
    [`${REGRESS}/sql/scans.sql`]: null,
    'contrib/extra/meson.build': "'sql': ['extra'],",
    'contrib/extra/sql/extra.sql': 'SELECT 3;',
  };
  const names = ['sorting', 'scanning', 'test_setup', 'sorts'];
  expect(await survey(files, { patched: 'sort' })).toMatchObject({ ran: [], names });
  expect((await survey({}, { patched: 'spill' })).fresh).toEqual(['extra', 'sorts', 'spills']);
});

test('a workload whose text has changed is measured', async () => {
  const survey = await surveyor();
  const workloads = [WORKLOADS[0], { name: 'scanning', text: 'other' }];
  expect((await survey(others(0, 1, 'more();'), { workloads })).ran).toEqual(['scanning']);
});

test('what fails is reported and tried again, and the borrowed scripts stay', async () => {
  const survey = await surveyor();
  const files = { [SORT]: inC({ ...SORTING, swap: 'more();' }) };
  const { all, names } = await survey(files, { patched: 'swap', fails: 'no space' });
  expect(all.filter(({ failure }) => failure).map(({ name }) => name)).toEqual(['sorting', REGRESS]);
  expect(names).toContain('sorts');
  expect((await survey({}, { patched: 'swap' })).fresh).toEqual(['sorting', 'sorts']);
});

test('a chain of near bases is surveyed anew once it is far from the one that was measured', async () => {
  const survey = await surveyor();
  const ran = [];
  for (const step of range(4)) ran.push((await survey(others(2 * step, 2 * step + 2, 'more();'))).ran);
  expect(ran).toEqual([[], [], ALL, []]);
});

test('a build with other features borrows nothing', async () => {
  const survey = await surveyor();
  expect((await survey({}, { options: ['-Dlz4=enabled'] })).ran).toEqual(ALL);
});

test("a stranger's base borrows from any, and lends only to a stranger's", async () => {
  const [fromOwn, fromForeign] = [await surveyor(), await surveyor({ isForeign: true })];
  expect((await fromOwn(others(0, 1, 'more();'), { isForeign: true })).ran).toEqual([]);
  expect((await fromForeign(others(0, 1, 'more();'), { isForeign: true })).ran).toEqual([]);
  expect((await fromForeign({})).ran).toEqual(ALL);
});

test('a neighbour need not be in the repository, though all of a file that differs is then in doubt', async () => {
  const survey = await surveyor();
  const folder = initRepository(makeFolder(), { ...FILES, [SORT]: inC({ ...SORTING, spill: 'more();' }) });
  expect(() => git(folder, 'cat-file', '-e', git(survey.folder, 'rev-parse', `HEAD:${SORT}`))).toThrow();
  expect((await survey({}, { folder })).ran).toEqual([]);
  expect((await survey({}, { folder, patched: 'swap' })).fresh).toEqual(['sorting', 'sorts']);
});
