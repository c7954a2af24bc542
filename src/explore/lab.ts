/** Both sides' counting servers. A crash or a hang costs their restart, and no more. */
import type { Rig, ServerSpec } from '../measure/server-spec';
import { CRASH } from '../postgres/faults';
import { startCountingServer, type CountingServer } from './counting-server';
import type { Ending } from './execute';
import type { WorkCounter } from './work-counter';

/** The base's, then the patch's. */
export type Both<T> = [T, T];

export interface Lab extends AsyncDisposable {
  /** Those that have been started so far. Data is lost whenever this grows. */
  starts: number;
  /** A side whose server is lost gives how it ended. */
  onBoth<T>(work: (server: CountingServer, side: 0 | 1) => Promise<T>): Promise<Both<T | Lost>>;
}

export class Lost {
  constructor(
    readonly ending: Ending,
    /** With the restart, in milliseconds. */
    readonly cost = 1000,
  ) {}
}

export function both<T, U>(pair: Both<T>, change: (each: T, side: 0 | 1) => U): Both<U> {
  return [change(pair[0], 0), change(pair[1], 1)];
}

/** Work is held to a budget, so only a backend that waits for ever meets these. The second counts from the other's end. */
const [STUCK_MS, LAGGING_MS] = [60_000, 12_000];
/** The postmaster needs a moment to log why a backend died. */
const LOG_MS = 150;

export function patienceWith(works: Promise<unknown>[]): Disposable & { ends: Promise<Lost> } {
  const began = Date.now();
  const timers: NodeJS.Timeout[] = [];
  let isOver = false;
  const ends = new Promise<Lost>((resolve) => {
    function endIn(ms: number): void {
      if (!isOver) timers.push(setTimeout(resolve, ms, new Lost({ kind: 'over' }, LAGGING_MS)));
    }
    const onFirstEnd = (): void => endIn(LAGGING_MS + 3 * (Date.now() - began));
    endIn(STUCK_MS);
    Promise.race(works).then(onFirstEnd, onFirstEnd);
  });
  return {
    ends,
    [Symbol.dispose]() {
      isOver = true;
      timers.forEach(clearTimeout);
    },
  };
}

export function openLab(rig: Rig, specs: Both<ServerSpec>, counters: Both<WorkCounter>): Lab {
  let servers: CountingServer[] = [];
  async function stop(): Promise<void> {
    await Promise.all(servers.splice(0).map((server) => server[Symbol.asyncDispose]()));
  }
  async function start(): Promise<void> {
    lab.starts++;
    servers = [];
    // One at a time, so that one which has started is known if the other fails.
    for (const side of [0, 1] as const) {
      const spec = { ...specs[side], place: { index: side, copy: side } };
      servers.push(await startCountingServer(rig, spec, counters[side]));
    }
  }
  async function guarded<T>(
    { ready, counter }: CountingServer,
    work: Promise<T>,
    stuck: Promise<Lost>,
  ): Promise<T | Lost> {
    try {
      return await Promise.race([work, stuck]);
    } catch (error) {
      rig.signal.throwIfAborted();
      if (error instanceof TypeError || error instanceof RangeError) throw error;
      await new Promise((resolve) => setTimeout(resolve, LOG_MS));
      const [crash] = ready.server.log.lines(CRASH);
      const isCrash = crash && !counter.isOver() && !/signal 9\b|No space left/.test(crash);
      return new Lost(isCrash ? { kind: 'crash', message: crash } : { kind: 'over' });
    }
  }
  const lab: Lab = {
    starts: 0,
    async onBoth(work) {
      rig.signal.throwIfAborted();
      if (servers.length < 2) await start();
      const pair = servers as Both<CountingServer>;
      const works = both(pair, work);
      using patience = patienceWith(works);
      const results = await Promise.all(
        both(pair, (server, side) => guarded(server, works[side], patience.ends)),
      );
      if (results.some((result) => result instanceof Lost)) await stop();
      return results;
    },
    [Symbol.asyncDispose]: stop,
  };
  return lab;
}
