import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { isDecided, judge, ratioInterval } from '../../src/analysis/statistics';
import { balancedOrder, needsAnotherPair } from '../../src/analysis/stopping';
import { isLook, LAST_LOOK, shareAt } from '../../src/analysis/stops';
import { makeRun } from '../support/runs';

const single = { comparisons: 1, bandPercent: 2 };

describe('intervals', () => {
  // From R 4.2.2: exp(t.test(log(base), log(patch), paired = TRUE, conf.level = 1 - alpha)$conf.int)
  const five = [
    [6172.7, 6090.1, 6301.4, 6150.9, 6222.0],
    [87.1, 91.5, 85.2, 96.8, 88.0],
  ];
  test.each([
    [...five, 0.05, 64.1042208141, 74.3328443372],
    [...five, 0.05 / 20, 57.6478712375, 82.6578495415],
    [[100, 103], [99, 98], 0.05, 0.800608489144, 1.32603737072],
  ])('agree with R, case %#', (base, patch, alpha, low, high) => {
    const interval = ratioInterval(
      base.map((ms, index) => ms / patch[index]),
      alpha,
    );
    expect(interval.low).toBeCloseTo(low, 7);
    expect(interval.high).toBeCloseTo(high, 7);
  });

  test('a fixed number of pairs gets the plain interval, shared between the comparisons', () => {
    expect(judge([1.1, 1.2, 1.3], { ...single, fixedPairs: 3 }).confidence).toBe(0.95);
    expect(judge([1.1, 1.2, 1.3], { ...single, comparisons: 20, fixedPairs: 3 }).confidence).toBe(0.9975);
  });

  test('the looks spend exactly the whole error rate', () => {
    const looks = Array.from({ length: LAST_LOOK + 1 }, (_, pairs) => pairs).filter(isLook);
    expect(looks.reduce((total, pairs) => total + shareAt(pairs), 0)).toBeCloseTo(1, 12);
  });
});

test.each([
  [[90], 'inconclusive'],
  [[1.5, 1.52, 1.49, 1.51], 'faster'],
  [[0.8, 0.81, 0.79, 0.8], 'slower'],
  [[1.005, 1.004, 1.006, 1.005], 'no-change'],
  [[0.9, 1.1, 0.95, 1.08], 'inconclusive'],
])('ratios %j are %s', (ratios, verdict) => {
  expect(judge(ratios, single).verdict).toBe(verdict);
});

test('a gain over 5x is decided at four pairs, even among 48 comparisons and with 10% scatter', () => {
  expect(isDecided([4.6, 5.8, 5.1, 5.5], { ...single, comparisons: 48 })).toBe(true);
});

describe('the whole procedure, simulated', () => {
  // The time limit ends a case here, between two looks.
  const MOST_PAIRS = 58;

  function seeded(seed) {
    const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
  }

  /** Each makes a source of log-time noise, of scale `sd`, for the samples in the order they are taken. */
  const NOISES = {
    normal:
      ({ normal }, sd) =>
      () =>
        sd * normal(),
    skewed:
      ({ uniform }, sd) =>
      () =>
        -sd * Math.log(uniform()),
    drifting({ normal }, sd) {
      let level = 0;
      return () => (level += sd * (0.25 + 0.3 * normal())) + sd * normal();
    },
    outliers:
      ({ normal, uniform }, sd) =>
      () =>
        sd * normal() + (uniform() < 0.03 ? 10 * sd * (0.5 + uniform()) : 0),
  };

  function simulate(noise, speedup, comparisons) {
    const design = { ...single, comparisons };
    const ratios = [];
    while (ratios.length < MOST_PAIRS && !isDecided(ratios, design)) {
      const times = Object.fromEntries(
        balancedOrder(['base', 'patch'], ratios.length).map((side) => [side, Math.exp(noise())]),
      );
      ratios.push((times.base / times.patch) * speedup);
    }
    return judge(ratios, design).verdict;
  }

  /** Identical sides, as the product's own rules take and judge them. `isCancelled` sees each verdict so far. */
  function verdictOfRun(takeSample, conditions, isCancelled = () => false) {
    const run = { ...makeRun({ pairs: () => [], conditions }), status: 'running' };
    const verdict = () => analyse(run).comparisons[0].verdict;
    for (let pair = 0; pair < MOST_PAIRS && needsAnotherPair(run, 'c1', run.plan.sides[1]); pair++) {
      for (const side of ['base', 'patch'])
        run.samples.push({ caseId: 'c1', side, pair, repeats: 1, ...takeSample() });
      if (isCancelled(verdict)) return analyse({ ...run, status: 'interrupted' }).comparisons[0].verdict;
    }
    return verdict();
  }

  test('cancelling --reps 20 at the first sign of a difference gives one in at most 7% of runs', () => {
    const { normal } = seeded(20260303);
    const differs = (verdict) => ['faster', 'slower'].includes(verdict);
    const rate = share(600, () =>
      differs(
        verdictOfRun(
          () => ({ elapsedMs: Math.exp(0.05 * normal()) }),
          { reps: 20 },
          (soFar) => differs(soFar()),
        ),
      ),
    );
    console.log(`false differences when cancelled: ${rate}`);
    expect(rate).toBeLessThanOrEqual(0.07);
  });

  test.each([0.5, 0.1])(
    'a result that takes a second value %d of the time is invalid in at most 2%',
    (chance) => {
      const { uniform, normal } = seeded(20260404);
      const sample = () => ({
        elapsedMs: Math.exp(0.01 * normal()),
        resultDigest: String(uniform() < chance),
      });
      const rate = share(1000, () => verdictOfRun(sample, {}) === 'invalid');
      console.log(`invalid by chance, ${chance}: ${rate}`);
      expect(rate).toBeLessThanOrEqual(0.02);
    },
  );

  const share = (runs, happens) => Array.from({ length: runs }, happens).filter(Boolean).length / runs;
  const settings = Object.keys(NOISES).flatMap((name) => [
    [name, 1],
    [name, 20],
  ]);

  test.each(settings)(
    '%s noise, %i comparisons: at most 5% of identical-sides runs show a difference',
    (name, comparisons) => {
      const random = seeded(20260101);
      const differs = () =>
        ['faster', 'slower'].includes(simulate(NOISES[name](random, 0.05), 1, comparisons));
      const rate = share(comparisons === 1 ? 2000 : 400, () =>
        Array.from({ length: comparisons }, differs).includes(true),
      );
      console.log(`false differences, ${name}, ${comparisons}: ${rate}`);
      expect(rate).toBeLessThanOrEqual(0.05);
    },
  );

  test.each(settings)(
    '%s noise, %i comparisons: a 10% change under 2% noise is found',
    (name, comparisons) => {
      const random = seeded(20260202);
      const found = [
        [1.1, 'faster'],
        [1 / 1.1, 'slower'],
      ].map(([speedup, verdict]) =>
        share(300, () => simulate(NOISES[name](random, 0.02), speedup, comparisons) === verdict),
      );
      console.log(`found, ${name}, ${comparisons}: ${found}`);
      expect(Math.min(...found)).toBeGreaterThanOrEqual(0.9);
    },
  );
});
