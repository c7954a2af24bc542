import { expect, test } from 'vitest';
import { checkPairing, withoutCheck } from '../../src/measure/check-pairing';
import { evenTurns } from '../../src/measure/turns';

const AT_ONCE = { method: 'at-once', isPinned: true, warmUp: 'executed', repeats: 12, perTurn: 1 };
const SHORT_TURNS = { ...AT_ONCE, method: 'in-turn', repeats: 6000, perTurn: 40 };
const WRITING = { ...AT_ONCE, warmUp: 'planned', repeats: 1 };

/** `timesOf` gives a side's running and waiting time, as multiples of the usual. */
async function check(sampling, timesOf, budgetSeconds = 60) {
  const usualMs = 500 / sampling.repeats;
  function turnOf(executions, where) {
    const [running, waiting = 0] = timesOf(where);
    const ms = usualMs * executions;
    return { executions, elapsedMs: ms * (running + waiting), backendCpuMs: ms * running };
  }
  let rounds = 0;
  async function takeRound(how, round, turns = evenTurns(how.repeats, how.perTurn)) {
    rounds++;
    return [false, true].map((isPatch) =>
      turns.map((turn) => {
        const isClose = !turn.needsCoreAlone && how.method === sampling.method;
        return { ...turn, ...turnOf(turn.executions, { isPatch, isClose, round }) };
      }),
    );
  }
  const trials = [false, true].map((isPatch) => turnOf(1, { isPatch, isClose: false, round: 0 }));
  return { chosen: await checkPairing(sampling, trials, budgetSeconds, takeRound), rounds };
}

test.each([AT_ONCE, SHORT_TURNS, WRITING])(
  'what pairing leaves alone is kept, after one round: %j',
  async (sampling) => {
    const slowerAndSleeping = ({ isPatch }) => (isPatch ? [1.5, 0.1] : [1]);
    expect(await check(sampling, slowerAndSleeping)).toEqual({ chosen: sampling, rounds: 1 });
  },
);

test.each([
  [
    'a wait of 3% that passes in the time of another',
    ({ isPatch, isClose }) => [1, isPatch && !isClose ? 0.03 : 0],
  ],
  ['a base that is pushed out of the cache too', ({ isPatch, isClose }) => [isPatch || isClose ? 2 : 1]],
  ['sides that both fit the cache only alone', ({ isClose }) => [isClose ? 1.3 : 1]],
])('long turns are taken for %s', async (_, timesOf) => {
  for (const sampling of [AT_ONCE, SHORT_TURNS, WRITING]) {
    expect((await check(sampling, timesOf)).chosen).toMatchObject({
      method: 'in-turn',
      perTurn: Math.ceil(sampling.repeats / 2),
      reason: expect.stringContaining('closer pairing'),
    });
  }
});

test('a wait that the trial and one long turn show is believed, though a busy core hides it later', async () => {
  const timesOf = ({ isPatch, isClose, round }) => [1, isPatch && !isClose && round === 0 ? 0.1 : 0];
  expect(await check(AT_ONCE, timesOf)).toMatchObject({ chosen: { method: 'in-turn' }, rounds: 1 });
});

test('one disturbed long turn, or noise that changes direction, does not cost the precision', async () => {
  for (const noise of [
    [3, 1],
    [1.3, 1.2, 1.3, 0.8],
  ]) {
    const timesOf = ({ isPatch, isClose, round }) => [isPatch && !isClose ? noise[round] : 1];
    expect(await check(AT_ONCE, timesOf)).toEqual({ chosen: AT_ONCE, rounds: noise.length });
  }
});

test('without time for the check, or pairs that are worth it, doubt goes against sampling at once', async () => {
  expect(await check(AT_ONCE, () => [1], 2)).toMatchObject({ chosen: { method: 'in-turn' }, rounds: 0 });
  const trials = (backendCpuMs) => [
    { elapsedMs: 100, backendCpuMs: 99 },
    { elapsedMs: 100, backendCpuMs },
  ];
  expect(withoutCheck(AT_ONCE, trials(98)).method).toBe('at-once');
  expect(withoutCheck(AT_ONCE, trials(90)).method).toBe('in-turn');
});
