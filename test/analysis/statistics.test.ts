import { describe, expect, test } from 'vitest';
import { comparisonsOf } from '../../src/analysis/analyse';
import { leadingVerdict } from '../../src/analysis/leading';
import { isDecided, judge, ratioInterval } from '../../src/analysis/statistics';
import { isStop, LAST_STOP, shareAt } from '../../src/analysis/stops';
import { compareSides } from '../../src/measure/compare';
import { freshServerSampler } from '../../src/measure/sampler';
import { seeded } from '../support/random';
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
    const looks = Array.from({ length: LAST_STOP + 1 }, (_, pairs) => pairs).filter(isStop);
    expect(looks.reduce((total, pairs) => total + shareAt(pairs), 0)).toBeCloseTo(1, 12);
  });
});

test.each([
  [[90], 'inconclusive'],
  [[1.5, 1.52, 1.49, 1.51], 'better'],
  [[0.8, 0.81, 0.79, 0.8], 'worse'],
  [[1.005, 1.004, 1.006, 1.005], 'no-change'],
  [[0.9, 1.1, 0.95, 1.08], 'inconclusive'],
])('ratios %j are %s', (ratios, verdict) => {
  expect(judge(ratios, single).verdict).toBe(verdict);
});

test.each([
  [[0.9875, 0.9895, 0.9865, 0.9885], 'inconclusive', false],
  [[1.0125, 1.0105, 1.0135, 1.0115], 'inconclusive', false],
  [[0.9851, 0.9852, 0.985, 0.9853], 'worse', true],
  [[0.965, 0.975, 0.96, 0.97], 'worse', true],
])('near a band of 1 percent, ratios %j are %s, and sampling ends: %s', (ratios, verdict, ends) => {
  const design = { comparisons: 1, bandPercent: 1 };
  const { gain, verdict: own } = judge(ratios, design);
  expect(gain.low > 1 || gain.high < 1).toBe(true);
  expect([own, isDecided(ratios, design)]).toEqual([verdict, ends]);
});

test('a gain over 5x is decided at four pairs, even among 48 comparisons and with 10% scatter', () => {
  expect(isDecided([4.6, 5.8, 5.1, 5.5], { ...single, comparisons: 48 })).toBe(true);
});

describe('the whole procedure, simulated', () => {
  // The time limit ends a case here, between two looks.
  const MOST_PAIRS = 28;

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

  /** One comparison of a run of so many, by the product's own loop and sampler. Only the samples are made up. */
  async function simulate(measure, { comparisons = 1, conditions, facts, isCancelled = () => false }) {
    const run = {
      ...makeRun({ pairs: () => [], conditions, facts, plan: { matrixSize: comparisons } }),
      status: 'running',
    };
    const [benchCase] = run.plan.cases;
    const schedule = { budgetSeconds: Infinity, laterSeconds: 0, title: '', emit: () => undefined };
    const sampler = freshServerSampler(async (side) => ({
      measurement: { repeats: 1, ...measure(side) },
      server: {},
    }));
    const verdict = (status) => leadingVerdict(comparisonsOf({ ...run, status }, [benchCase])[0]);
    async function afterRound() {
      if (run.samples.length === 2 * MOST_PAIRS) schedule.budgetSeconds = 0;
      if (isCancelled(() => verdict('running'))) throw new Error('cancelled');
    }
    const journal = {
      run,
      save: async (entry) => void (entry.type === 'sample' ? run.samples : run.facts).push(entry),
    };
    try {
      await compareSides(benchCase, run.plan.sides.slice(1), { sampler, afterRound }, journal, schedule);
      return verdict(run.status);
    } catch (error) {
      if (error.message !== 'cancelled') throw error;
      return verdict('interrupted');
    }
  }

  const timed =
    (noise, speedup = 1) =>
    (side) => ({ elapsedMs: Math.exp(noise()) / (side === 'base' ? 1 : speedup) });
  const differs = (verdict) => verdict === 'better' || verdict === 'worse';
  async function share(runs, happens) {
    let count = 0;
    for (let index = 0; index < runs; index++) count += Number(await happens());
    return count / runs;
  }
  const settings = Object.keys(NOISES).flatMap((name) => [
    [name, 1],
    [name, 20],
  ]);

  test.each(settings)(
    '%s noise, %i comparisons: at most 5% of identical-sides runs show a difference',
    async (name, comparisons) => {
      const random = seeded(20260101);
      const one = async () => differs(await simulate(timed(NOISES[name](random, 0.05)), { comparisons }));
      const rate = await share(comparisons === 1 ? 500 : 60, async () => (await share(comparisons, one)) > 0);
      console.log(`false differences, ${name}, ${comparisons}: ${rate}`);
      expect(rate).toBeLessThanOrEqual(0.05);
    },
  );

  test.each(settings)(
    '%s noise, %i comparisons: a 10% change under 2% noise is found',
    async (name, comparisons) => {
      const random = seeded(20260202);
      const found = (speedup, verdict) =>
        share(
          100,
          async () =>
            (await simulate(timed(NOISES[name](random, 0.02), speedup), { comparisons })) === verdict,
        );
      const rates = [await found(1.1, 'better'), await found(1 / 1.1, 'worse')];
      console.log(`found, ${name}, ${comparisons}: ${rates}`);
      expect(Math.min(...rates)).toBeGreaterThanOrEqual(0.9);
    },
  );

  test('closely paired sides, which mostly sample until time is up, keep the rate and find 3%', async () => {
    const facts = [{ type: 'sampling', caseId: 'c1', sampling: { isPinned: true, warmUp: 'executed' } }];
    const noise = NOISES.normal(seeded(20260505), 0.02);
    const rate = await share(500, async () => differs(await simulate(timed(noise), { facts })));
    console.log(`false differences, closely paired: ${rate}`);
    expect(rate).toBeLessThanOrEqual(0.05);
    expect(
      await share(100, async () => (await simulate(timed(noise, 1 / 1.03), { facts })) === 'worse'),
    ).toBeGreaterThanOrEqual(0.9);
  });

  test('cancelling --reps 20 at the first sign of a difference gives one in at most 7% of runs', async () => {
    const noise = NOISES.normal(seeded(20260303), 0.05);
    const options = { conditions: { reps: 20 }, isCancelled: (soFar) => differs(soFar()) };
    const rate = await share(300, async () => differs(await simulate(timed(noise), options)));
    console.log(`false differences when cancelled: ${rate}`);
    expect(rate).toBeLessThanOrEqual(0.07);
  });

  test.each([0.5, 0.1])(
    'a result that takes a second value %d of the time is invalid in at most 2%',
    async (chance) => {
      const { uniform, normal } = seeded(20260404);
      const measure = () => ({
        elapsedMs: Math.exp(0.01 * normal()),
        resultDigest: String(uniform() < chance),
      });
      const rate = await share(500, async () => (await simulate(measure, {})) === 'invalid');
      console.log(`invalid by chance, ${chance}: ${rate}`);
      expect(rate).toBeLessThanOrEqual(0.02);
    },
  );
});
