import { expect, test } from 'vitest';
import { isLoss } from '../../src/analysis/leading';
import { forPage } from '../../src/report/html';
import { detailsReport } from '../../src/report/details';
import { makeCase, makeRun, pairsAround, resultOf } from '../support/runs';

const warm = makeCase({ cache: 'warm', readDelayMs: 0, directIo: false });
const CLOSE = {
  type: 'sampling',
  caseId: 'c1',
  sampling: { method: 'at-once', isPinned: true, warmUp: 'executed', layouts: 'varied' },
};
const usual = { elapsedMs: 100, planningMs: 1, walBytes: 0, tempBytes: 0, allocatedBytes: 1e6, tps: 50 };
const resultWith = (patch, more = {}) =>
  resultOf(makeRun({ cases: [warm], pairs: () => pairsAround(usual, { ...usual, ...patch }, 8), ...more }));
const compared = (...args) => resultWith(...args).comparisons[0];
const counts = (base, patch) =>
  Object.entries({ base, patch }).flatMap(([side, totals]) =>
    totals.map((total) => ({
      type: 'instructions',
      caseId: 'c1',
      side,
      total,
      countedBy: 'valgrind',
      functions: { same: 1e6, scan: total - 1e6 },
      lines: { 'src/scan.c': { 10: total - 1e6 } },
    })),
  );

test('each metric has its own verdict, and its ratio is the patch over the base', () => {
  const { metrics, verdict } = compared({ planningMs: 1.5, tps: 60, allocatedBytes: 9e5 });
  expect(verdict).toBe('no-change');
  expect(metrics.planning).toMatchObject({
    unit: 'ms',
    base: 1,
    verdict: 'worse',
    ratio: { estimate: expect.closeTo(1.5) },
  });
  expect([metrics.tps.verdict, metrics.memory.verdict, metrics.cpu]).toEqual(['better', 'better', undefined]);
});

test('an amount that was zero has a verdict but no finite ratio, and two zeros are no change', () => {
  const result = resultWith({ walBytes: 64 });
  const { wal, temp } = result.comparisons[0].metrics;
  expect(wal).toMatchObject({ base: 0, patch: 64, verdict: 'worse', ratio: { estimate: null, high: null } });
  expect(temp).toMatchObject({ verdict: 'no-change', ratio: { estimate: 1 } });
  expect(detailsReport(result)).toContain('wal worse: 0 bytes→64 bytes, up from nothing');
});

test('the leading metric has the 5%, and all others share 1%', () => {
  const { metrics, confidence } = compared({}, { conditions: { reps: 8, metric: 'planning' } });
  expect(metrics.planning.confidence).toBe(0.95);
  const others = ['elapsed', 'memory', 'tps'].map((name) => 1 - metrics[name].confidence);
  expect(others.reduce((a, b) => a + b)).toBeCloseTo(0.01, 12);
  expect(confidence).toBe(metrics.elapsed.confidence);
});

test('--metric leads the report and the gate, and leaves the verdict to elapsed time', () => {
  const result = resultWith({ planningMs: 1.5 }, { conditions: { metric: 'planning' } });
  expect([result.comparisons[0].verdict, isLoss(result.comparisons[0])]).toEqual(['no-change', true]);
  expect(detailsReport(result)).toContain('planning +50% worse: 95% interval +50% to +50%, 8 pairs');
  expect(isLoss(compared({ planningMs: 1.5 }))).toBe(false);
});

test('no metric credits code that did not run, but a loss stands', () => {
  const reach = {
    type: 'reach',
    caseId: 'c1',
    side: 'patch',
    files: { 'src/scan.c': { lines: { 10: 0 }, functions: { scan: 0 } } },
  };
  const { metrics } = compared({ planningMs: 0.5, allocatedBytes: 2e6 }, { facts: [reach] });
  expect([metrics.planning.verdict, metrics.memory.verdict]).toEqual(['inconclusive', 'worse']);
});

test('closely paired reads are judged to 1%, and a stored run without that to 2% as before', () => {
  expect(compared({ elapsedMs: 101.4 }).verdict).toBe('no-change');
  expect(compared({ elapsedMs: 101.4 }, { facts: [CLOSE] })).toMatchObject({
    verdict: 'slower',
    bandPercent: 1,
  });
  expect(compared({ elapsedMs: 101.4 }, { facts: [CLOSE], conditions: { bandPercent: 3 } }).verdict).toBe(
    'no-change',
  );
});

test('half a percent of instructions is worse, with its function and line, and time may disagree', () => {
  const facts = [CLOSE, ...counts([2e6, 2e6 + 1], [2.01e6, 2.01e6])];
  const comparison = compared({ elapsedMs: 90 }, { facts });
  expect(comparison.metrics.instructions.verdict).toBe('worse');
  expect(comparison.instructionShifts).toEqual([{ function: 'scan', base: 1e6, patch: 1.01e6 }]);
  expect(comparison.hunks[0].instructions).toEqual({ added: { 10: 1.01e6 }, removed: { 10: 1e6 } });
  const codesOf = ({ findings }) => findings.map(({ code }) => code);
  expect(codesOf(comparison)).toContain('instructions-disagree');
  expect(codesOf(compared({ elapsedMs: 100.5 }, { facts }))).toEqual([]);
});

test('the report says what a fixed layout leaves out', () => {
  const sampling = { ...CLOSE.sampling, layouts: 'fixed', layoutsReason: 'lld is missing' };
  expect(detailsReport(resultWith({}, { facts: [{ ...CLOSE, sampling }] })).replace(/\s+/g, ' ')).toContain(
    'the interval leaves out code layout, which can be worth a few percent (lld is missing)',
  );
});

test("the page's history narrows to the interval that is reported", () => {
  const [{ history, speedup }] = forPage(resultWith({ elapsedMs: 103 })).comparisons;
  expect(history.at(-1)).toMatchObject({
    pairs: 8,
    low: expect.closeTo(speedup.low, 9),
    high: expect.closeTo(speedup.high, 9),
  });
  expect(history[0].low).toBeLessThan(speedup.low);
});
