import { expect, test } from 'vitest';
import { needsAnotherPair } from '../../src/analysis/stopping';
import { thinned } from '../../src/analysis/timeline';
import { FORMATS } from '../../src/store/formats';
import { makeCase, resultOf } from '../support/runs';
import { makeSustainedRun } from '../support/sustained';

const MB = 2 ** 20;

test('a table that grows is a loss by its size, whatever the time says', () => {
  const { outcome, comparisons } = resultOf(makeSustainedRun({ patch: { sizeBytes: 30 * MB } }));
  expect([outcome, comparisons[0].losses]).toEqual(['slower', ['size']]);
});

test('a faster side is not blamed for what it leaves between two vacuums, unless that is more than its speed explains', () => {
  const outcomeAt = (sizeBytes) =>
    resultOf(makeSustainedRun({ patch: { elapsedMs: 4000, sizeBytes } })).outcome;
  expect([12 * MB, 20 * MB].map(outcomeAt)).toEqual(['faster', 'trade-off']);
  expect(resultOf(makeSustainedRun({ patch: { elapsedMs: 6500, sizeBytes: 8 * MB } })).outcome).toBe(
    'slower',
  );
});

test('sampling goes on while a size looks worse and is undecided, and ends once any loss is decided', () => {
  const wantsMore = (patch) => {
    const run = { ...makeSustainedRun({ patch }), status: 'running' };
    return needsAnotherPair(run, 'c1', run.plan.sides[1]);
  };
  const scattered = (pair) => ({ sizeBytes: [12, 20, 13, 18][pair] * MB });
  expect(wantsMore({})).toBe(false);
  expect(wantsMore(scattered)).toBe(true);
  expect(wantsMore((pair) => ({ sizeBytes: 30 * MB, elapsedMs: [4000, 6000][pair % 2] }))).toBe(false);
  const { outcome, doubts } = resultOf(makeSustainedRun({ patch: scattered }));
  expect([outcome, doubts[0].reason]).toEqual(['unknown', 'size looks worse on job, but is undecided']);
});

test('locks are judged from their counts, which cases that differ only in clients share, and waits are shares', () => {
  const count = (side, taken) => ({
    ...{ type: 'locks', caseId: 'c1', side },
    byLock: { ProcArray: { taken, heldNs: 40 * taken }, WALInsert: { taken: 2, heldNs: 900 } },
  });
  const result = resultOf(
    makeSustainedRun({
      cases: [1, 8].map((clients, index) => makeCase({ id: `c${index + 1}`, clients })),
      base: { waits: { CPU: 100 } },
      patch: { waits: { CPU: 75, 'LWLock:ProcArray': 25 } },
      facts: [1, 2].flatMap(() => [count('base', 1), count('patch', 3)]),
    }),
  );
  expect(result.comparisons.map(({ losses }) => losses)).toEqual([['locks'], ['locks']]);
  const [{ metrics, locks, waits }] = result.comparisons;
  expect(metrics.locks).toMatchObject({
    base: expect.closeTo(3),
    patch: expect.closeTo(5),
    verdict: 'worse',
  });
  expect(locks[0]).toEqual({
    lock: 'ProcArray',
    base: { taken: 1, heldNs: 40 },
    patch: { taken: 3, heldNs: 120 },
  });
  expect(waits).toContainEqual({ event: 'LWLock:ProcArray', base: 0, patch: 0.25 });
  expect(FORMATS.text.render(result)).toMatch(/ProcArray.* 1 \(40 ns\) +3 \(120 ns\)/);
});

test('the series of both sides share their seconds, and every repetition goes to CSV', () => {
  const result = resultOf(makeSustainedRun({ seconds: { base: 2, patch: 3 } }));
  const { seconds, base, patch } = result.comparisons[0].series;
  expect(seconds).toEqual([1, 2, 3]);
  expect([base.tps.at(-1), patch.tps.at(-1)]).toEqual([null, expect.any(Number)]);
  const [head, ...rows] = FORMATS.series.render(result).trim().split('\n');
  expect(head).toMatch(/^caseId,workload,clients,side,pair,second,checkpoints,.*,wal:Heap\/INSERT$/);
  expect(rows).toHaveLength(4 * (2 + 3));
});

test('a long series is thinned without losing a vacuum or its worst second', () => {
  const columns = { vacuums: [0, 1, 1, 0], latencyP99Ms: [1, 9, 2, null], tps: [10, 20, null, null] };
  expect(thinned({ seconds: [1, 2, 3, 4], base: columns, patch: {} }, 2)).toEqual({
    seconds: [2, 4],
    base: { vacuums: [1, 1], latencyP99Ms: [9, 2], tps: [15, null] },
    patch: {},
  });
});
