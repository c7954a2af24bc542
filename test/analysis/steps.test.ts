/** Sides against each other, by the product's own loop. Only the samples are made up. */
import { expect, test } from 'vitest';
import { comparisonsOf } from '../../src/analysis/analyse';
import { compareSides } from '../../src/measure/compare';
import { freshServerSampler, SideFailure } from '../../src/measure/sampler';
import { stepText } from '../../src/report/wording';
import { seeded } from '../support/random';
import { makeRun, makeSide, pairsAround } from '../support/runs';

const sidesOf = (names) => names.map((name, index) => makeSide(name, { tree: String(index).repeat(40) }));

/** `timeOf` gives a side's time in a round. The time limit comes after `mostRounds`. */
async function sample(names, timeOf, { mostRounds = 40, facts } = {}) {
  const run = { ...makeRun({ sides: sidesOf(names), pairs: () => [], facts }), status: 'running' };
  const schedule = { budgetSeconds: Infinity, laterSeconds: 0, title: '', emit: () => undefined };
  const rounds = () => run.samples.filter(({ side }) => side === 'base').length;
  const sampler = freshServerSampler(async (side) => {
    const time = timeOf(side, rounds());
    return time instanceof SideFailure ? time : { measurement: { repeats: 1, elapsedMs: time }, server: {} };
  });
  const afterRound = async () => void (rounds() >= mostRounds && (schedule.budgetSeconds = 0));
  const save = async (entry) => void (entry.type === 'sample' ? run.samples : run.facts).push(entry);
  await compareSides(
    run.plan.cases[0],
    run.plan.sides.slice(1),
    { sampler, afterRound },
    { run, save },
    schedule,
  );
  return Object.fromEntries(comparisonsOf(run, run.plan.cases).map((each) => [each.side, each]));
}

function noisy(times, seed, scatter = 0.04) {
  const { normal } = seeded(seed);
  return (side) => times[side] * Math.exp(scatter * normal());
}

test('two versions 10% apart are told apart, though four pairs decide each against the base', async () => {
  const timeOf = noisy({ base: 300, v1: 110, v2: 100 }, 1);
  expect((await sample(['v1'], timeOf)).v1.pairs).toBe(4);
  const verdicts = [];
  for (let index = 0; index < 40; index++) {
    verdicts.push((await sample(['v1', 'v2'], timeOf)).v2.step.verdict);
  }
  expect(verdicts).toEqual(Array(40).fill('better'));
});

test.each([
  ['one at a time', []],
  ['closely paired', [{ type: 'sampling', caseId: 'c1', sampling: { isPinned: true, warmUp: 'executed' } }]],
])('versions that are alike, sampled %s, are seldom said to differ', async (_, facts) => {
  const timeOf = noisy({ base: 300, v1: 100, v2: 100, v3: 100 }, 2);
  let wrong = 0;
  for (let index = 0; index < 150; index++) {
    const { v2, v3 } = await sample(['v1', 'v2', 'v3'], timeOf, { mostRounds: 14, facts });
    wrong += Number([v2, v3].some(({ step }) => ['better', 'worse'].includes(step.verdict)));
  }
  // One in a hundred is allowed, and five of 150 would be too many by chance.
  expect(wrong).toBeLessThan(5);
});

test('only the sides of an open step go on, and no further than the time limit', async () => {
  const { v1, v2, v3 } = await sample(
    ['v1', 'v2', 'v3'],
    noisy({ base: 900, v1: 300, v2: 100, v3: 100 }, 3),
    { mostRounds: 10 },
  );
  expect([v1.pairs, v2.pairs, v3.pairs]).toEqual([4, 10, 10]);
  expect([v2.step.verdict, v3.step.verdict]).toEqual(['better', 'inconclusive']);
});

test('a side that has failed does not keep its neighbour going', async () => {
  const timeOf = noisy({ base: 300, v1: 100, v2: 100 }, 4);
  let taken = 0;
  const { v2 } = await sample(['v1', 'v2'], (side) =>
    side === 'v1' && ++taken > 3 ? new SideFailure('no') : timeOf(side),
  );
  expect(v2.pairs).toBeLessThanOrEqual(6);
});

function stepWith(patchMs, rest = {}) {
  const pairs = (_, { name }) =>
    pairsAround({ elapsedMs: 200 }, { elapsedMs: name === 'v1' ? 100 : patchMs }, 8);
  const run = makeRun({ sides: sidesOf(['v1', 'v2']), pairs, ...rest });
  return comparisonsOf(run, run.plan.cases).find(({ side }) => side === 'v2');
}

test('a step is given with its interval, and gets no verdict that one layout could explain', () => {
  expect(stepText(stepWith(103))).toBe('1.030x slower (95% interval 1.030x to 1.030x)');
  const facts = [{ type: 'sampling', caseId: 'c1', sampling: { layouts: 'fixed' } }];
  expect(stepText(stepWith(103, { facts }))).toMatch(/^time \+3.0%, inconclusive \(95% interval \+3.0% to/);
});

test('where instructions lead, the step is of them', () => {
  const facts = Object.entries({ base: 4e6, v1: 2e6, v2: 2.2e6 }).flatMap(([side, total]) =>
    [total, total + 1].map((each) => ({ type: 'instructions', caseId: 'c1', side, total: each })),
  );
  expect(stepText(stepWith(100, { facts, conditions: { metric: 'instructions' } }))).toMatch(
    /^instructions \+10% worse/,
  );
});
