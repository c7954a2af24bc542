/** Keeps the servers of one round in step. Each side's sample goes its own way, and meets the others here. */
import { range } from 'es-toolkit';

/** One side's place in a round. */
export interface Seat {
  /** The core that all sides are pinned to, if they are. */
  core?: number;
  isAtOnce: boolean;
  /** Does `work` when every side has asked for a turn or is waiting. Resolves when all have had theirs. */
  take<T>(work: () => Promise<T>, needsCoreAlone?: boolean): Promise<T>;
  /** Resolves when every side is waiting. */
  wait(): Promise<void>;
  /** Notes whether the side was only waiting for another when this signal ended its sample. */
  watch(signal: AbortSignal): void;
  wasKeptWaiting: boolean;
  leave(): void;
}

export interface PlannedTurn {
  executions: number;
  /** Even if the sides are otherwise at once. */
  needsCoreAlone?: boolean;
}

/** Times are without the wait for the core. */
export interface TimedTurn extends PlannedTurn {
  elapsedMs: number;
  backendCpuMs: number;
}

export function evenTurns(repeats: number, perTurn: number): PlannedTurn[] {
  return range(0, repeats, perTurn).map((done) => ({ executions: Math.min(perTurn, repeats - done) }));
}

interface Request {
  work?: () => Promise<unknown>;
  needsCoreAlone?: boolean;
  release(): void;
}

export function seatSides(count: number, core: number | undefined, isAtOnce: boolean, round: number): Seat[] {
  const present = new Set(Array(count).keys());
  const requests = new Map<number, Request>();
  const working = new Set<number>();
  // A round of a single turn still alternates with the next round.
  let [turns, isReversed] = [0, round % 2 === 0];

  async function proceed(): Promise<void> {
    if (working.size > 0 || requests.size < present.size) return;
    const all = [...requests].sort(([a], [b]) => a - b);
    const asking = all.filter(([, { work }]) => work);
    const batch = asking.length > 0 ? asking : all;
    for (const [side] of batch) requests.delete(side);
    // ABC then CBA cancels steady drift. Which comes first is drawn, lest one side always meet our own garbage collector.
    if (asking.length > 0) isReversed = ++turns % 2 === 1 && turns > 1 ? Math.random() < 0.5 : !isReversed;
    if (isReversed) asking.reverse();
    const perform = async ([side, { work }]: [number, Request]): Promise<void> => {
      working.add(side);
      // Whoever asked is told of a failure.
      await work?.().catch(() => undefined);
      working.delete(side);
    };
    if (isAtOnce && !asking.some(([, { needsCoreAlone }]) => needsCoreAlone)) {
      await Promise.all(asking.map(perform));
    } else for (const each of asking) await perform(each);
    for (const [, request] of batch) request.release();
  }

  return [...present].map((side) => {
    let isAsking = false;
    async function ask(work?: Request['work'], needsCoreAlone?: boolean): Promise<void> {
      isAsking = true;
      await new Promise<void>((release) => {
        requests.set(side, { work, needsCoreAlone, release });
        void proceed();
      });
      isAsking = false;
    }
    const seat: Seat = {
      core,
      isAtOnce,
      wasKeptWaiting: false,
      async take<T>(work: () => Promise<T>, needsCoreAlone?: boolean): Promise<T> {
        let result: Promise<T> | undefined;
        await ask(() => (result = work()), needsCoreAlone);
        return result as Promise<T>;
      },
      wait: () => ask(),
      watch: (signal) =>
        signal.addEventListener('abort', () => (seat.wasKeptWaiting = isAsking && !working.has(side))),
      leave() {
        present.delete(side);
        void proceed();
      },
    };
    return seat;
  });
}
