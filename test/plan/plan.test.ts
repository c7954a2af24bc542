import { writeFileSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { listArtifacts } from '../../src/meson/install';
import { followUpRequest, mendedRequest, repeatRequest } from '../../src/plan/follow-up';
import { planRun } from '../../src/plan/plan';
import { temporaryFolders, writeFiles } from '../support/folders';
import { initRepository } from '../support/git';

const makeFolder = temporaryFolders();
afterEach(() => vi.unstubAllEnvs());

const source = (code) => `void\nscan(void)\n{\n${code}\n}\n`;

async function planEdit(code, request = {}, file = 'src/backend/a.c') {
  const repo = initRepository(makeFolder(), {
    [file]: source(''),
    'meson_options.txt': "option('lz4')",
    'src/include/storage/aio.h': '',
  });
  writeFiles(repo, { [file]: source(code) });
  return (await planRun({ repo, workloads: ['seq_scan'], conditions: {}, ...request })).plan;
}

const ON_CLOUD = ['worker buffered cloud', 'sync buffered cloud'];

test.each([
  ['work();', {}, [...ON_CLOUD, 'worker direct', 'sync direct']],
  ['PrefetchBuffer(r, f, n);', {}, [...ON_CLOUD, 'worker buffered', 'sync buffered']],
  ['read_stream_end(s);', {}, [...ON_CLOUD, 'worker direct', 'sync direct', 'sync buffered']],
  ['PrefetchBuffer(r, f, n);', { directIo: [true] }, ['worker direct', 'sync direct']],
])('a patch of %s, given %j, is measured where it can work', async (code, conditions, expected) => {
  const { cases } = await planEdit(code, { conditions: { ioMethods: ['worker', 'sync'], ...conditions } });
  const labels = cases.map(({ ioMethod, directIo, diskProfile }) =>
    [ioMethod, directIo ? 'direct' : 'buffered', diskProfile?.name].filter(Boolean).join(' '),
  );
  expect(labels).toEqual(expected);
});

test('the libraries that the changed code needs are built with, where the machine has them', async () => {
  const libraries = makeFolder();
  vi.stubEnv('PKG_CONFIG_LIBDIR', libraries);
  const code = '#ifdef USE_LZ4\nwork();\n#endif';
  const optionsOf = async (...args) => (await planEdit(...args)).conditions.mesonOptions;
  expect((await planEdit(code)).notes.join()).toContain('needs -Dlz4=enabled, but this machine lacks liblz4');

  writeFiles(libraries, { 'liblz4.pc': 'Name: lz4\nDescription: lz4\nVersion: 1\n' });
  expect(await optionsOf(code)).toEqual(['-Dlz4=enabled']);
  expect(await optionsOf(code, { conditions: { mesonOptions: ['-Dlz4=disabled'] } })).toEqual([
    '-Dlz4=disabled',
  ]);
  expect(await optionsOf(code.replace('ifdef', 'ifndef'))).toBeUndefined();
  expect(await optionsOf(code, {}, 'src/bin/pg_dump/a.c')).toBeUndefined();
});

test("the JIT's bitcode is installed with it", async () => {
  const installed = {
    '/b/llvmjit_types.bc': '/usr/local/pgsql/lib/llvmjit_types.bc',
    '/b/pg_dump': '/usr/local/pgsql/bin/pg_dump',
  };
  const artifacts = await listArtifacts(
    makeFolder({ 'meson-info/intro-installed.json': JSON.stringify(installed) }),
  );
  expect(artifacts.map(({ destination }) => destination)).toEqual(['lib/llvmjit_types.bc']);
});

test.each([
  [
    "-- @before\nSET work_mem TO '256MB';\n-- @measure\nSELECT 1;",
    /job.sql:2: this sets work_mem to 256MB, so the work_mem=64kB/,
  ],
  ['-- @measure\nBEGIN;\nSET LOCAL Work_Mem = 1024;\nCOMMIT;', /job.sql:3: this sets work_mem/],
  ['-- @pgbench\nSET work_mem = 1024;', /job.sql:2: this sets work_mem/],
  ["-- @before\nSET work_mem = '64kB';\n-- @measure\nSELECT 1;", /^$/],
  ['-- @before\nSET work_mem = 1024;\nRESET work_mem;\n-- @measure\nSELECT 1;', /^$/],
])("a workload that overrides a side's setting is refused before any build: %j", async (text, message) => {
  const request = {
    patchSettings: { work_mem: '64kB' },
    workloads: [`${makeFolder({ 'job.sql': text })}/job.sql`],
  };
  expect(await planEdit('work();', request).then(() => '', String)).toMatch(message);
});

test('on a tree that no example patch fits, the example is a setting', async () => {
  const { sides, cases } = await planEdit('work();', { example: true, workloads: undefined });
  expect(sides[1]).toMatchObject({ diff: '', settings: { effective_io_concurrency: '64' } });
  expect(cases).toMatchObject([{ workload: 'bitmap_scan', directIo: false }]);
});

test('the limit on cases is for all workloads together', async () => {
  const values = (count) => Array.from({ length: count }, (_, index) => index + 1);
  const conditions = { readDelaysMs: values(100), writeDelaysMs: values(60) };
  await expect(planEdit('work();', { workloads: ['seq_scan', 'early_limit'], conditions })).rejects.toThrow(
    'more than 10000 cases',
  );
});

test("a run's successors keep its workload's path, and only a mended one takes the files as they are now", async () => {
  const file = `${makeFolder({ 'job.sql': '-- @measure\nSELECT 1;\n' })}/job.sql`;
  const plan = await planEdit('typo', { workloads: [file] });
  writeFiles(plan.repo, { 'src/backend/a.c': source('mended();') });
  writeFileSync(file, '-- @measure\nSELECT 2;\n');
  const comparison = { ...plan.cases[0], caseId: 'c1', side: 'patch' };
  const requests = [repeatRequest, followUpRequest, mendedRequest].map((requestOf) =>
    requestOf(plan, plan.repo, comparison, { conditions: { reps: 9 } }),
  );
  const plans = await Promise.all(requests.map(async (request) => (await planRun(request)).plan));
  expect(
    plans.map(({ workloads: [{ path, text }], sides }) => [
      path,
      text.at(-3),
      sides[1].diff.includes('typo'),
    ]),
  ).toEqual([
    [file, '1', true],
    [file, '1', true],
    [file, '2', false],
  ]);
});

test.each([false, true])('planning stops when it is told to (the example: %s)', async (example) => {
  const { repo } = await planEdit('work();');
  const signal = AbortSignal.abort(new Error('told'));
  await expect(planRun({ repo, example, conditions: {} }, signal)).rejects.toThrow('told');
});
