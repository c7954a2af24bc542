/** What `patchbench plans` finds from the patch alone. The patches that are set aside go by number, to stay unread. */
import { execaSync } from 'execa';
import { beforeAll, describe, test } from 'vitest';
import { patchbenchIn, writePatch } from '../support/cli';
import { cloneWithPatch } from '../support/editor';
import { temporaryFolders, writeFiles } from '../support/folders';
import { git } from '../support/git';
import { prepareToExplore } from '../support/survey';
import { figure } from './figures';
import { PLANNER_SET_ASIDE } from './regressions/planner-set-aside';
import { PLANNER_REFACTORINGS, PLANNER_TUNING, PLANNER_WRONG_ROWS } from './regressions/planner';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
beforeAll(prepareToExplore, 3_600_000);

const patchOf = (edits) => writePatch(makeFolder(), 'planted.patch', edits);

/** The regression is in the base, and the patch takes it out. */
function turnedRound(edits) {
  const [patch, folder] = [patchOf(edits), makeFolder()];
  const { stdout } = execaSync('diff', ['-ru', 'b', 'a'], { cwd: `${patch}.trees`, reject: false });
  writeFiles(folder, { 'fix.patch': `${stdout}\n` });
  const repo = cloneWithPatch(folder, patch);
  git(repo, 'commit', '--all', '--message', 'Planted');
  return [`${folder}/fix.patch`, '--repo', repo];
}

async function compareAll(named) {
  const results = [];
  for (const [name, args] of named) {
    const start = Date.now();
    const result = await cli.json(['plans', ...args]);
    const [seconds, { thousandSeconds }] = [
      (Date.now() - start) / 1000,
      result.facts.findLast(({ type }) => type === 'plans'),
    ];
    const shown = (way) =>
      result.comparisons.find((each) => each.reproducer && each[way].length > 0)?.speedup.estimate;
    const [loss, gain] = [shown('losses'), shown('gains')];
    console.log(
      `  ${name}: ${result.outcome}, ${loss?.toFixed(3)} and ${gain?.toFixed(2)}; ${result.plans.changed} of ${result.plans.queries} changed; ${seconds.toFixed(0)} s`,
    );
    results.push({ ...result, loss, gain, seconds, thousandSeconds });
  }
  const most = (field) => Math.max(...results.flatMap((each) => each[field] ?? []));
  figure('the first thousand queries, at most', most('thousandSeconds'), 's', { most: 60 });
  figure('the whole verdict, at most', most('seconds'), 's', { most: 300 });
  return results;
}

describe.each([
  ['set aside', Object.values(PLANNER_SET_ASIDE).map(({ edits }, index) => [`number ${index + 1}`, edits])],
  ['for tuning', Object.entries(PLANNER_TUNING).map(([name, { edits }]) => [name, edits])],
])('patches %s', (_, patches) => {
  test.each([
    ['loss', (edits) => [patchOf(edits)]],
    ['gain', turnedRound],
  ])('%s', async (kind, argsOf) => {
    const results = await compareAll(patches.map(([name, edits]) => [name, argsOf(edits)]));
    figure('confirmed', results.filter((each) => each[kind]).length, `of ${patches.length}`, {
      least: 0.8 * patches.length,
    });
  });
});

test('harmless', async () => {
  const results = await compareAll([
    ...Array.from({ length: 10 }, (_, index) => [
      `the base, seed ${index}`,
      ['--noise', '--seed', `${index}`],
    ]),
    ...Object.entries(PLANNER_REFACTORINGS).map(([name, edits]) => [name, [patchOf(edits)]]),
  ]);
  figure('with a changed plan', results.filter(({ plans }) => plans.changed > 0).length, 'of 15', {
    most: 0,
  });
});

test('wrong rows', async () => {
  const results = await compareAll(
    Object.entries(PLANNER_WRONG_ROWS).map(([name, edits]) => [name, [patchOf(edits)]]),
  );
  figure('found', results.filter(({ outcome }) => outcome === 'wrong-results').length, 'of 3', { least: 3 });
});
