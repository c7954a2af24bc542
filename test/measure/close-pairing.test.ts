import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { specOn } from '../../src/measure/case-sampler';
import { closeSampling, hasSpike, whyFresh, whyOneLayout } from '../../src/measure/choose-sampling';
import { withoutShared } from '../../src/measure/close-round';
import { addCallgrindOutput } from '../../src/measure/instruments/instructions';
import { undisturbedTimes } from '../../src/measure/turn-clock';
import { seatSides } from '../../src/measure/turns';
import { withinTimeout } from '../../src/system/processes';
import { instructionsIn } from '../../src/system/tools';
import { parseWorkload } from '../../src/workload/parse';
import { makeCase } from '../support/runs';

describe('turns', () => {
  async function play(turnsOfSides, { isAtOnce = false, round = 0 } = {}) {
    const log = [];
    const seats = seatSides(turnsOfSides.length, 0, isAtOnce, round);
    await Promise.all(
      seats.map(async (seat, side) => {
        await sleep(5 * side);
        await seat.wait();
        for (let turn = 0; turn < turnsOfSides[side]; turn++) {
          await seat.take(async () => {
            log.push('ABC'[side]);
            await sleep(1);
            log.push('.');
          });
        }
        await seat.wait();
        log.push('!');
        seat.leave();
      }),
    );
    return log.join('');
  }

  test('never overlap, mirror each other, and end for all together', async () => {
    expect(await play([6, 6])).toMatch(/^A\.B\.B\.A\.(A\.B\.B\.A\.|B\.A\.A\.B\.){2}!!$/);
    expect(await play([1, 3])).toBe('A.B.B.B.!!');
    expect(await play([1, 1, 1], { round: 1 })).toBe('C.B.A.!!!');
  });

  test('at once, each pair begins together', async () => {
    expect(await play([2, 2], { isAtOnce: true })).toBe('AB..BA..!!');
  });

  test('a side that hangs is told from one that it keeps waiting, and the others go on when it leaves', async () => {
    const [waiter, hanger] = seatSides(2, 0, false, 0);
    const timeout = AbortSignal.timeout(20);
    [waiter, hanger].forEach((seat) => seat.watch(timeout));
    const hang = hanger.take(() => sleep(60_000, undefined, { signal: timeout })).finally(hanger.leave);
    const both = waiter.take(async () => 1).then(async (first) => first + (await waiter.take(async () => 2)));
    await expect(hang).rejects.toThrow(/abort/);
    expect([await both, waiter.wasKeptWaiting, hanger.wasKeptWaiting]).toEqual([3, true, false]);
  });
});

describe("a turn's time", () => {
  const turn = (elapsedMs, [runningMs, queuedMs], [clientMs, clientQueuedMs]) => ({
    executions: 30,
    elapsedMs,
    backend: { runningMs, queuedMs },
    client: { runningMs: clientMs, queuedMs: clientQueuedMs },
  });
  const usual = turn(4, [3, 1], [1, 0]);
  test.each([
    ['another process had the core', turn(12, [3, 9], [1, 0]), 4],
    ['the client collected its garbage', turn(15, [3, 1], [12, 0]), 4],
    ['the backend worked longer', turn(10, [9, 1], [1, 0]), 10],
    ['the backend slept', turn(10, [3, 1], [1, 0]), 10],
  ])('when %s', (_, odd, expected) => {
    expect(undisturbedTimes([usual, odd, usual], true)[1]).toBeCloseTo(expected, 9);
  });

  test("at once, it is without the other side's share and with its own sleep", () => {
    expect(undisturbedTimes([turn(230, [100, 100], [0, 0])], false)).toEqual([130]);
  });
});

describe('the choice of sampling', () => {
  const warm = makeCase({ cache: 'warm', readDelayMs: 0, directIo: false, ioMethod: 'worker' });
  const workload = (text) => parseWorkload({ name: 'job', text: `-- @measure\n${text}` });
  const room = { neededBytes: 1e9, freeMemoryBytes: 1e10, freeDiskBytes: 1e10, takesHugePages: false };
  const trial = (elapsedMs, more) => ({
    elapsedMs,
    backendCpuMs: elapsedMs,
    userCpuMs: elapsedMs,
    warmUp: 'executed',
    ...more,
  });
  const choose = (trials, benchCase = warm, options = {}) =>
    closeSampling(trials, benchCase, workload('SELECT 1;'), options, true);

  test('keeps fresh servers where two would disturb each other', () => {
    const why = (benchCase, text, short) => whyFresh(benchCase, workload(text), {}, { ...room, ...short });
    expect(why(warm, "COPY t TO '/dev/null';")).toBeUndefined();
    expect(why(warm, "COPY t TO '/tmp/t';")).toMatch(/share files/);
    expect(why(makeCase(), 'SELECT 1;')).toMatch(/cold/);
    expect(why({ ...warm, writeDelayMs: 1 }, 'SELECT 1;')).toMatch(/delayed/);
    expect(why(warm, 'SELECT 1;', { freeMemoryBytes: 2e9 })).toMatch(/memory/);
    expect(why(warm, 'SELECT 1;', { takesHugePages: true })).toMatch(/huge pages/);
  });

  test('repeats short statements in turns, and runs long ones at once', () => {
    expect(choose([trial(0.1), trial(0.1)])).toMatchObject({
      method: 'in-turn',
      isPinned: true,
      repeats: 5040,
      perTurn: 40,
    });
    expect(choose([trial(45), trial(45)])).toMatchObject({ method: 'at-once', repeats: 12, perTurn: 1 });
    expect(choose([trial(45), trial(45)], warm, { sampling: 'in-turn' }).method).toBe('in-turn');
    expect(choose([trial(45, { warmUp: 'planned' }), trial(45)]).repeats).toBe(1);
  });

  test.each([
    [{ workers: 2 }, {}, 'parallel workers', false],
    [{ reads: 900, userCpuMs: 80 }, {}, 'I/O workers', false],
    [{}, { clients: 4 }, 'several clients', false],
    [{ walRecords: 9, backendCpuMs: 5 }, {}, 'spent waiting', true],
    [{ backendCpuMs: 33 }, {}, 'spent waiting', true],
    [{ reads: 3 }, { ioMethod: 'io_uring' }, 'a read could finish', true],
  ])('does not crowd a core if any side has %j %j', (more, axes, reason, isPinned) => {
    expect(choose([trial(45), trial(45, more)], { ...warm, ...axes })).toMatchObject({
      method: 'in-turn',
      isPinned,
      reason: expect.stringContaining(reason),
    });
  });

  test('relinks fresh samples unless they mostly wait', () => {
    expect(whyOneLayout(trial(45))).toBeUndefined();
    expect(whyOneLayout(trial(45, { userCpuMs: 5 }))).toMatch(/waiting/);
  });

  test('sees one doubled execution in thirty, but not a steady difference or noise', () => {
    const base = Array.from({ length: 30 }, (_, index) => 100 + 40 * Math.sin(index));
    const steady = base.map((ms, index) => ms * (1.5 + 0.04 * Math.cos(index * 7)));
    expect(hasSpike([base, steady])).toBe(false);
    expect(hasSpike([base, steady.with(28, steady[28] * 2)])).toBe(true);
    expect(hasSpike([base.with(3, base[3] * 2), steady])).toBe(true);
  });
});

test("other work is counted for the time that the sides' own times cover", () => {
  // One busy process on each of two cores, less our half of one, for 300 ms in which the sides ran for 150.
  const side = { measurement: { elapsedMs: 7.5, repeats: 10, userCpuMs: 7.5, foreignCpuMs: 45 + 7.5 } };
  const { foreignCpuMs, elapsedMs } = withoutShared(side, [side, side], 300).measurement;
  expect(foreignCpuMs / elapsedMs).toBeCloseTo(1.5, 9);
});

test("a round's timeout may be longer than a timer can hold", async () => {
  const work = (signal) => sleep(20, 'done', { signal });
  expect(await withinTimeout(2_000_000 * 2, new AbortController().signal, work)).toBe('done');
});

test('a side is executed as it was before, or else as the base was', () => {
  const prepared = { benchCase: { id: 'c1' }, base: {}, others: [] };
  const sample = (side, more) => ({ caseId: 'c1', side, repeats: 900, ...more });
  const spec = (...samples) => specOn(prepared, { run: { samples, facts: [] } }, 'patch');
  expect(spec(sample('base')).repeats).toBe(900);
  expect(spec(sample('patch', { repeats: 1 }), sample('base')).repeats).toBe(1);
});

test("callgrind's output gives own costs, with inlined lines under their own file", () => {
  const costs = { total: 0, functions: {}, lines: {} };
  const text = `summary: 9\nfl=/c/build/../source/src/a.c\nfn=scan.isra.0\n10 5\ncfn=other\ncalls=2 30\n11 900\nfi=/c/build/../source/src/b.h\n7 3\nfe=/c/build/../source/src/a.c\n10 1\ntotals: 9\n`;
  addCallgrindOutput(costs, text);
  expect(costs).toEqual({
    total: 9,
    functions: { scan: 9 },
    lines: { 'src/a.c': { 10: 6, 11: 0 }, 'src/b.h': { 7: 3 } },
  });
});

test("perf's counts are added over the kinds of core, and are absent where there is no counter", () => {
  expect(
    instructionsIn('120,,cpu_core/instructions/u,5,100.00,,\n30,,cpu_atom/instructions/u,5,100.00,,'),
  ).toBe(150);
  expect(instructionsIn('<not supported>,,instructions:u,0,100.00,,')).toBeUndefined();
});
