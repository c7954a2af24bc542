/**
 * Sides that are paired closely share the processor's caches, and what one waits for goes on while another has the
 * core. Either can hide a patch's effect, so the times are held against those of long turns before they are trusted.
 */
import { partition } from 'es-toolkit';
import { mean, sum } from '../model/collections';
import type { Measurement, Sampling } from '../model/sample';
import { evenTurns, type PlannedTurn, type TimedTurn } from './turns';

/** Long enough that filling the last level of cache anew is a small part of it. */
const LONG_TURN_MS = 150;
/** Close pairing misleads if it changes this much: one side's time, or the sides' ratio. */
const [OF_TIME, OF_RATIO] = [Math.log(1.15), Math.log(1.1)];
/** Or how much more of its time a side waits than the base. The processor's speed adds no noise to that. */
const OF_WAITING = 0.02;
/** More than one execution's waiting differs by chance. */
const UNEVEN = 0.04;
/** How many times that much every round must show, by the number of rounds. Long turns are noisy. */
const CONVINCING = [Infinity, 4, 2, 1];
/** The share of the time limit for the first round, and for all. */
const [FIRST_SHARE, WHOLE_SHARE] = [1 / 6, 1 / 3];

/** For one execution. */
type Times = Pick<Measurement, 'elapsedMs' | 'backendCpuMs'>;

/** Of each side, the base's first. */
interface Contrast {
  close: Times[];
  apart: Times[];
}

/** Gives each side's turns. Nothing if a side failed, which the samples will meet again and report. */
export type TakeRound = (
  sampling: Sampling,
  round: number,
  turns?: PlannedTurn[],
) => Promise<TimedTurn[][] | undefined>;

/** The same sampling if it leaves the times as they are, and otherwise one in long turns. */
export async function checkPairing(
  sampling: Sampling,
  trials: Times[],
  budgetSeconds: number,
  takeRound: TakeRound,
): Promise<Sampling> {
  const { method, isPinned, warmUp, repeats = 1, perTurn = 1 } = sampling;
  const executionMs = mean(trials.map(({ elapsedMs }) => elapsedMs));
  const isRepeatable = warmUp === 'executed';
  const hasShortTurns = isPinned && isRepeatable && repeats > 2 && executionMs * 2 < LONG_TURN_MS;
  if (method !== 'at-once' && !hasShortTurns) return sampling;

  const half = Math.max(1, Math.round(LONG_TURN_MS / 2 / executionMs));
  const roundSeconds = (executionMs * trials.length * (isRepeatable ? half * 4 : repeats)) / 1000;
  if (roundSeconds > budgetSeconds * FIRST_SHARE) {
    const reason = 'the time limit leaves no room to check sampling at once';
    return method === 'at-once' ? inLongTurns(sampling, reason) : sampling;
  }

  /** A long turn between close ones, so that the machine's drift cancels. */
  async function withinOneRound(round: number): Promise<Contrast | undefined> {
    const close = evenTurns(half, perTurn);
    const turns = [...close, { executions: half * 2, needsCoreAlone: true }, ...close];
    const sides = (await takeRound({ ...sampling, repeats: half * 4 }, round, turns))?.map((own) =>
      partition(own, ({ needsCoreAlone = false }) => needsCoreAlone),
    );
    return (
      sides && { apart: sides.map(([long]) => timesOf(long)), close: sides.map(([, rest]) => timesOf(rest)) }
    );
  }
  /** What writes needs its data restored in between. The trials were taken apart already. */
  async function fromTwoRounds(round: number): Promise<Contrast | undefined> {
    const close = (await takeRound(sampling, round))?.map(timesOf);
    const apart = close && round > 0 ? (await takeRound(inLongTurns(sampling), round))?.map(timesOf) : trials;
    return close && apart && { close, apart };
  }

  const deadline = performance.now() + budgetSeconds * WHOLE_SHARE * 1000;
  const contrasts: Contrast[] = [];
  for (const [round, convincing] of CONVINCING.entries()) {
    const contrast = await (isRepeatable ? withinOneRound : fromTwoRounds)(round);
    const distortion = contrast ? distortionIn([...contrasts, contrast]) : 0;
    if (!contrast || distortion < 1) return sampling;
    // Any other process on the core hides a wait from a long turn too, so the trials stand for a second round.
    const hidesWait =
      isRepeatable &&
      waitsUnevenly(trials) &&
      hiddenWaitsIn(contrast).some((wait) => Math.abs(wait) > UNEVEN);
    if (hidesWait || distortion >= convincing || performance.now() > deadline) break;
    contrasts.push(contrast);
  }
  return inLongTurns(sampling, 'closer pairing changed their times, as shared caches or waiting can');
}

/** For a run of too few pairs to be worth further rounds. It goes by the trials alone. */
export function withoutCheck(sampling: Sampling, trials: Times[]): Sampling {
  return sampling.method === 'at-once' && waitsUnevenly(trials)
    ? inLongTurns(sampling, 'one side waits more than another')
    : sampling;
}

function waitsUnevenly(sides: Times[]): boolean {
  const shares = sides.map(waitingShareOf);
  return Math.max(...shares) - Math.min(...shares) > UNEVEN;
}

function inLongTurns(sampling: Sampling, reason?: string): Sampling {
  return { ...sampling, method: 'in-turn', perTurn: Math.ceil((sampling.repeats ?? 1) / 2), reason };
}

function timesOf(turns: TimedTurn[]): Times {
  const total = (name: keyof Times | 'executions'): number => sum(turns.map((turn) => turn[name]));
  return {
    elapsedMs: total('elapsedMs') / total('executions'),
    backendCpuMs: total('backendCpuMs') / total('executions'),
  };
}

function waitingShareOf({ elapsedMs, backendCpuMs = elapsedMs }: Times): number {
  return 1 - backendCpuMs / elapsedMs;
}

/** What close pairing does to each side's figure. */
function shiftsIn({ close, apart }: Contrast, figureOf: (times: Times) => number): number[] {
  return close.map((times, side) => figureOf(times) - figureOf(apart[side] ?? times));
}

function overBase(shifts: number[]): number[] {
  return shifts.map((shift) => shift - (shifts[0] ?? 0));
}

function hiddenWaitsIn(contrast: Contrast): number[] {
  return overBase(shiftsIn(contrast, waitingShareOf));
}

/** The most that all rounds agree on, in one direction, as a multiple of what misleads. */
function distortionIn(contrasts: Contrast[]): number {
  const rounds = contrasts.map((contrast) => {
    const inTime = shiftsIn(contrast, ({ elapsedMs }) => Math.log(elapsedMs));
    return [
      ...inTime.map((shift) => shift / OF_TIME),
      ...overBase(inTime).map((shift) => shift / OF_RATIO),
      ...hiddenWaitsIn(contrast).map((shift) => shift / OF_WAITING),
    ];
  });
  const agreed = (rounds[0] ?? []).flatMap((_, index) =>
    [1, -1].map((direction) => Math.min(...rounds.map((each) => direction * (each[index] ?? 0)))),
  );
  return Math.max(...agreed);
}
