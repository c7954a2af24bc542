import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { factsOf } from '../../src/model/facts';
import { runSchema } from '../../src/model/run';
import { importRun } from '../../src/store/exchange';
import { forExport } from '../../src/store/for-export';
import { FORMATS } from '../../src/store/formats';
import { mergeRuns } from '../../src/store/merge';
import { findHome } from '../../src/system/paths';
import { temporaryFolders } from '../support/folders';
import { makeCase, makeRun, pairsAround } from '../support/runs';

const makeFolder = temporaryFolders();
const TEXT = "-- @measure\nCOPY t FROM '/srv/data/rows.csv';";

/** Whatever is not to be exported has "secret" in it. */
function runOn(host, id = 'c1') {
  const run = makeRun({
    cases: [makeCase({ id })],
    pairs: () => pairsAround({ elapsedMs: 200 }, { elapsedMs: 100 }),
    plan: {
      matrixSize: 2,
      repo: '/home/a secret/postgres',
      workRoot: '/secret',
      sources: { patches: ['/home/a secret/mail/v1.patch'], commonPatches: ['../secret/harness.patch'] },
      workloads: [{ name: 'job', title: 'Job', text: TEXT, path: '/home/a secret/postgres/bench/job.sql' }],
      notes: [
        'Untracked, and taken as part of the patch: src/secret.c.',
        'Untracked, and left out ("git add -N" takes a file in): secret: notes.txt, secret/.',
        'Left out (no diff): secret.pdf.',
        'Left out (older version): v1-0001-a.patch.',
        'WORKROOT=/secret was taken from the environment.',
      ],
    },
  });
  const message = `/home/a secret/postgres/bench/job.sql:2: ${host} has no "/var/secret/x/y.so" (-I/opt/secret/include), /dev/shm/z or 1/2.`;
  const machine = { host, cpu: 'A CPU', cores: 2, memoryBytes: 1e9, kernel: 'Linux' };
  run.facts = [
    { type: 'start', at: '', process: '1 2 secret-boot' },
    { type: 'machine', machine, patchbench: '1.0.0' },
    ...run.facts.flatMap((fact) =>
      fact.type === 'machine' ? [] : 'host' in fact ? { ...fact, host } : fact,
    ),
    { type: 'series', caseId: id, side: 'base', seriesId: 's', columns: { tableBytes: [1] } },
    { type: 'note', message },
  ];
  return { ...run, id: `run-${id}` };
}
const throughJson = (run) => runSchema.parse(JSON.parse(FORMATS.json.render(analyse(run))));

test.each(Object.keys(FORMATS))("%s has no host name, local path or other file's name", async (format) => {
  const result = analyse(runOn('secret-1.example.org'));
  const before = structuredClone(result);
  expect((await FORMATS[format].render(result)).match(/.{0,40}secret/g)).toBeNull();
  expect(result).toEqual(before);
});

test('an export keeps what was measured, and enough of each path to know the file by', () => {
  const run = runOn('secret-1');
  const exported = throughJson(run);
  expect(exported.plan).toMatchObject({
    repo: '.',
    sides: run.plan.sides,
    sources: { patches: ['v1.patch'], commonPatches: ['harness.patch'] },
    workloads: [{ text: TEXT, path: 'bench/job.sql' }],
    notes: expect.arrayContaining(['Left out (older version): v1-0001-a.patch.']),
  });
  expect(exported.facts.at(-1).message).toMatch(
    /^\.\/bench\/job.sql:2: machine-\w{6} has no "...\/y.so" \(-I...\/include\), \/dev\/shm\/z or 1\/2\.$/,
  );
  expect(exported.samples).toEqual(run.samples);
  expect(forExport(exported)).toEqual(exported);
});

test.each([
  ['secret-2', 2],
  ['secret-1', 1],
])('exported shards of secret-1 and %s merge, with %i machines', (host, count) => {
  const merged = mergeRuns([runOn('secret-1'), runOn(host, 'c2')].map(throughJson));
  expect(merged.status).toBe('complete');
  expect(new Set(analyse(throughJson(merged)).comparisons.map((each) => each.host)).size).toBe(count);
});

test('a run that is imported where it was made has its host again', async () => {
  const imported = await importRun(findHome(makeFolder()), throughJson(runOn(hostname())), makeFolder());
  expect(factsOf(imported, 'machine')[0].machine.host).toBe(hostname());
});
