/** What earlier releases stored. `run` is of the first, and the others of 0.3.0, with the JSON that it printed. */
import { cpSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { readRecipe, readRunFile } from '../../src/store/exchange';
import { FORMATS } from '../../src/store/formats';
import { readRun } from '../../src/store/journal';
import { patchbenchIn } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { ROOT } from '../support/places';
import { resultOf } from '../support/runs';

const makeFolder = temporaryFolders();
const runs = `${ROOT}/test/fixtures/format-1`;
const text = (file) => readFileSync(`${runs}/${file}`, 'utf8');

test.each([
  ['run', /gains on pgstatindex/],
  ['plain', /on sorting/],
  ['hunt', /on sorting/],
  ['bisection', /made bulk_update worse in wal/],
  ['interrupted', /interrupted, so these are the figures so far/],
])('the stored %s opens whole', async (id, report) => {
  const journal = text(`${id}/journal.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const run = await readRun({ runs }, id);
  expect(run.samples.map((sample) => ({ type: 'sample', ...sample }))).toEqual(
    journal.filter(({ type }) => type === 'sample'),
  );
  expect(run.facts).toEqual(journal.filter(({ type }) => type !== 'sample'));
  expect(run.plan).toEqual(JSON.parse(text(`${id}/run.json`)).plan);
  expect(FORMATS.text.render(analyse(run)).replace(/\s+/g, ' ')).toMatch(report);
});

test.each(['plain', 'bisection'])(
  'the exported %s is read, and gives the figures that it had',
  async (id) => {
    const { comparisons, status, culprits } = JSON.parse(text(`${id}.json`));
    const now = resultOf(await readRunFile(`${runs}/${id}.json`));
    expect([now.status, now.culprits]).toEqual([status, culprits]);
    expect(now.comparisons).toMatchObject(
      comparisons.map(({ verdict, pairs, speedup }) => ({
        ...{ verdict, pairs },
        speedup: { estimate: expect.closeTo(speedup.estimate, 9) },
      })),
    );
  },
);

test.each(['recipe.json', 'plain/recipe.json', 'hunt/recipe.json'])('%s opens whole', async (file) => {
  expect(await readRecipe(`${runs}/${file}`)).toEqual(JSON.parse(text(file)));
});

test('the interrupted run says why it cannot go on, and is left as it is', async () => {
  const cli = patchbenchIn(makeFolder(), { sharesCache: false });
  cpSync(`${runs}/interrupted`, `${cli.home}/runs/old`, { recursive: true });
  const { exitCode, stderr } = await cli.start(['resume'], { cwd: cli.home });
  expect([exitCode, stderr]).toEqual([
    2,
    expect.stringMatching(/Patchbench 0\.3\.0 measured it.* from its recipe/),
  ]);
  expect(readFileSync(`${cli.home}/runs/old/journal.jsonl`, 'utf8')).toBe(text('interrupted/journal.jsonl'));
});
