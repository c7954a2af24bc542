import type { Blame } from '../model/outcome';
import type { FactOf } from '../model/run';
import type { Measurement } from '../model/sample';

/** Orders the sides' executions. */
export interface Sampler {
  /** Before the first round. Gives the seconds that count against the time limit, and the sides that failed. */
  prepare?(): Promise<{ seconds: number; failures: Map<string, SideFailure> }>;
  /** A sample of each side. `onSide` is told as the work on one begins. */
  takeRound(
    sides: string[],
    roundsSoFar: number,
    onSide: (side: string) => void,
  ): AsyncIterable<[string, Taken | SideFailure]>;
}

export interface Taken {
  measurement: Measurement;
  server: Omit<FactOf<'server'>, 'type' | 'caseId' | 'side'>;
  /** Of each turn that it took with other sides. */
  turnsMs?: number[];
  /** What amcheck found, if it was asked to look. */
  damage?: string;
}

/** What went wrong with one side, in a way that leaves the run able to go on. */
export class SideFailure {
  constructor(
    readonly message: string,
    /** If the side's own code may be the cause. */
    readonly fault?: Blame,
  ) {}
}

/** One side after the other, each on a server of its own that `takeSample` starts and stops. */
export function freshServerSampler(takeSample: (side: string) => Promise<Taken | SideFailure>): Sampler {
  return {
    async *takeRound(sides, roundsSoFar, onSide) {
      // ABC, CBA, ABC and so on, which cancels steady drift and any cost of going first.
      for (const side of roundsSoFar % 2 === 0 ? sides : sides.toReversed()) {
        onSide(side);
        yield [side, await takeSample(side)];
      }
    },
  };
}
