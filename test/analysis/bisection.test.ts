import { expect, test } from 'vitest';
import { analyse, comparisonsOf } from '../../src/analysis/analyse';
import { bisectionOf } from '../../src/analysis/bisection';
import { judge } from '../../src/analysis/statistics';
import { bisectionReport } from '../../src/report/bisection';
import { seeded } from '../support/random';
import { makeCase, makeRun, pairsAround } from '../support/runs';

const COUNT = 64;
const commits = Array.from({ length: COUNT + 1 }, (_, place) => ({
  commit: String(place).padStart(10, '0').padEnd(40, 'f'),
  subject: `Change ${place}`,
}));
const placesOf = (ids) => ids.map((id) => Number(id.slice(0, 10)));

/** Takes the steps that the analysis asks for, in a history whose commits multiply the time by `costs`. */
function bisect(costs, { broken = [], noise = 0.002, seed = 1 } = {}) {
  const { normal } = seeded(20261227 + seed * 7919);
  const timeAt = (place) =>
    Object.entries(costs).reduce((time, [at, cost]) => (Number(at) <= place ? time * cost : time), 100);
  const run = makeRun({
    cases: [makeCase()],
    pairs: () => pairsAround({ elapsedMs: timeAt(0) }, { elapsedMs: timeAt(COUNT) }, 8),
    facts: [{ type: 'case-done', caseId: 'c1', seconds: 1 }],
    plan: { commits },
  });
  const ends = comparisonsOf(run, run.plan.cases);
  for (let move; (move = bisectionOf(run, ends).next);) {
    const { from, to, confirms } = move;
    if (broken.includes(to)) {
      run.facts.push({ type: 'skip', place: to, reason: 'It does not build.' });
      continue;
    }
    const ratios = Array.from({ length: 8 }, () => (timeAt(from) / timeAt(to)) * Math.exp(noise * normal()));
    const { verdict, gain } = judge(ratios, { comparisons: 1, bandPercent: 1 });
    run.facts.push({
      ...{ type: 'step', caseId: 'c1', from, to, gain, speedup: gain, pairs: 8, verdict },
      confirmation: confirms ? { runId: 'own', reach: 'reached', functions: ['scan'] } : undefined,
    });
  }
  const result = analyse(run);
  return { ...result, blamed: placesOf(result.culprits.map(({ commit }) => commit)) };
}

test('one culprit is found wherever it is, in six steps and a confirmation', () => {
  for (let place = 1; place <= COUNT; place++) {
    const { outcome, blamed, steps } = bisect({ [place]: place % 2 ? 1.05 : 0.5 }, { seed: place });
    expect([outcome, blamed, steps.length]).toEqual(['found', [place], 7]);
  }
});

test('under noise it names the right commit or none', () => {
  const tries = Array.from({ length: 200 }, (_, seed) => {
    const place = (seed % COUNT) + 1;
    return { place, ...bisect({ [place]: 1.05 }, { noise: 0.015, seed }) };
  });
  expect(tries.filter(({ place, blamed }) => blamed.includes(place)).length).toBeGreaterThanOrEqual(180);
  expect(
    tries.filter(({ place, blamed }) => blamed.some((each) => each !== place)).length,
  ).toBeLessThanOrEqual(2);
});

test.each([
  ['far apart', { 9: 1.04, 50: 1.06 }, [50, 9]],
  ['side by side', { 21: 1.06, 22: 1.04 }, [21, 22]],
  ['one of them a fifth of the whole', { 9: 1.2, 50: 1.05 }, [9, 50]],
  ['with a gain between them', { 20: 0.95, 50: 1.2 }, [50]],
])('two culprits, %s', (_, costs, blamed) => {
  expect(bisect(costs).blamed).toEqual(blamed);
});

test('commits that do not build are passed over, and hide only a culprit among them', () => {
  const broken = [31, 32, 33];
  const beside = bisect({ 40: 1.05 }, { broken });
  expect([beside.blamed, placesOf(beside.skipped)]).toEqual([[40], [32]]);
  const among = bisect({ 32: 1.05 }, { broken });
  expect([among.outcome, among.blamed]).toEqual(['narrowed', []]);
  expect(bisectionReport(among)).toMatch(/^One of 4 commits made .*slower/);
});

test('a loss that every commit adds to is gradual', () => {
  const result = bisect(Object.fromEntries(commits.slice(1).map((_, index) => [index + 1, 1.002])));
  expect([result.outcome, result.blamed]).toEqual(['gradual', []]);
  expect(bisectionReport(result)).toMatch(/^No one commit .*gradual/);
});

test('ends that do not differ take no step', () => {
  expect(bisect({})).toMatchObject({ outcome: 'no-difference', steps: [], culprits: [] });
});
