import type { Metrics } from '../../model/metrics';
import type { Execution, Measurement } from '../../model/sample';
import type { PreparedCase } from '../../prepare/cases';
import type { ReadyServer } from '../server-spec';

export const ONCE: Driver['chooseExecution'] = (_, attempt) => (attempt ? undefined : { repeats: 1 });

/** As one turn among the sides', if there are others. */
export function inOneTurn<T>({ seat }: ReadyServer, work: () => Promise<T>): Promise<T> {
  return seat ? seat.take(work) : work();
}

/** Does the timed thing. */
export interface Driver {
  /** How to take a case's first sample or, given an attempt at it, how to take it again. Nothing if that attempt will do. */
  chooseExecution(prepared: PreparedCase, attempt?: Measurement): Execution | undefined;
  /** With a seat, it takes turns with the other sides, and pins what has to be pinned. */
  run(ready: ReadyServer): Promise<Timed>;
  /** Does only what `run` does without timing it, so that a count of lines can leave that out. */
  runOverhead?(ready: ReadyServer): Promise<unknown>;
  /** A LIKE pattern for the application_name of its sessions, if it does not use the one that ran @before. */
  ownSessions?: string;
  /** Why the sides cannot share one core, if they cannot. */
  whyUnpinned?: string;
}

export interface Timed {
  elapsedMs: number;
  /** Of each turn that it took, without the wait for a core. By itself it takes one. */
  turnsMs?: number[];
  /** What all amounts are multiplied by, if the job's size differs from sample to sample. */
  scale?: number;
  /** What else it can tell, once the instruments have been read. */
  describe(used: Metrics): Promise<Partial<Measurement> & { plans?: string }>;
  /** What it can find out only by leaving traces, which @metric and @check must not see. */
  describeLast?(): Promise<Partial<Measurement>>;
}
