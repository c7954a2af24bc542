import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { importRun, readRunFile, withConfirmations } from '../../src/store/exchange';
import { FORMATS } from '../../src/store/formats';
import { readRun } from '../../src/store/journal';
import { listRunIds, storeRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { temporaryFolders } from '../support/folders';
import { ROOT } from '../support/places';
import { makeRun, pairsAround } from '../support/runs';

const makeFolder = temporaryFolders();

test("a bisection's export brings its culprit's run along, and none of the machine's folders", async () => {
  const [here, there] = [findHome(makeFolder()), findHome(makeFolder())];
  const bisection = await readRunFile(`${ROOT}/test/fixtures/format-1/bisection.json`);
  const [{ runId }] = analyse(bisection).culprits;
  const pairs = () => pairsAround({ elapsedMs: 1 }, { elapsedMs: 2 });
  const culprit = { ...makeRun({ pairs, plan: { repo: '/home/me/pg' } }), id: runId };
  await storeRun(here, culprit);

  const json = FORMATS.json.render(await withConfirmations(here, analyse(bisection)));
  expect(json).not.toContain('/home/me');
  await importRun(there, await readRunFile(`${makeFolder({ 'run.json': json })}/run.json`), makeFolder());
  expect((await listRunIds(there)).sort()).toEqual([bisection.id, runId].sort());
  expect((await readRun(there, runId)).samples).toEqual(culprit.samples);
});
