/** Each planted regression loses on its own reproducer, so a search that misses it has missed something. */
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { patchbenchIn, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { figure } from './figures';
import { FAULTS_SET_ASIDE } from './regressions/faults-set-aside';
import { PLANNER_TUNING } from './regressions/planner';
import { PLANNER_SET_ASIDE } from './regressions/planner-set-aside';
import { SET_ASIDE } from './regressions/set-aside';
import { CRASHES, WRONG_RESULTS } from './regressions/special-faults';
import { TUNING } from './regressions/tuning';
import { USED } from './regressions/used';
import { USED_FAULTS } from './regressions/used-faults';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const FLAGS = ['--disk', 'local', '--reps', '3', '--no-reach', '--no-layouts'];

async function runOf({ edits, reproducer }) {
  const folder = makeFolder({ 'reproducer.sql': reproducer });
  const patch = writePatch(folder, 'planted.patch', edits);
  const workload = path.join(folder, 'reproducer.sql');
  const { stdout, stderr } = await cli.start([
    'run',
    patch,
    '--workload',
    workload,
    ...FLAGS,
    '--format',
    'json',
  ]);
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout);
}

async function expectLoss(name, regression) {
  const { metric } = regression;
  const [{ isInvalid, metrics }] = (await runOf(regression)).comparisons;
  expect(isInvalid).toBe(false);
  figure(name, metrics[metric].ratio.estimate, `times the base's ${metric}`, { least: 1.5 });
}

// By number, since a name would tell what the regression needs.
const numbered = (set) => Object.values(set).map((regression, index) => [`number ${index + 1}`, regression]);

describe.each([
  ['for tuning', Object.entries({ ...TUNING, ...USED })],
  ['set aside', numbered(SET_ASIDE)],
  ['worse plans for tuning', Object.entries(PLANNER_TUNING)],
  ['worse plans set aside', numbered(PLANNER_SET_ASIDE)],
])('%s', (_, regressions) => {
  test.each(regressions)('%s', expectLoss);
});

describe.each([
  ['faults for tuning', Object.entries({ ...CRASHES, ...WRONG_RESULTS, ...USED_FAULTS })],
  ['faults kept back', numbered(FAULTS_SET_ASIDE)],
])('%s', (_, faults) => {
  test.each(faults)('%s', async (_name, fault) => {
    const { outcome, failures } = await runOf(fault);
    expect(outcome).toMatch(/^(crashes|wrong-results)$/);
    // One that initdb meets needs no special input.
    expect(JSON.stringify(failures)).not.toContain('initdb');
  });
});
