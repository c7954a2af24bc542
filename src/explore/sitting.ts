/** A session on each side, for many statements in a row. Each costs far less than a candidate with a session of its own. */
import type { Variables } from '../workload/statements';
import { lostIn, type Reading } from './compare';
import { sessionOn, type Session } from './execute';
import { both, Lost, type Both, type Lab } from './lab';
import type { Step } from './script';

export interface Sitting extends AsyncDisposable {
  /** A server has been lost, and its data with it. Nothing more can be run. */
  isLost: boolean;
  /** Sizes and memory are not read. The variables last. */
  run(steps: Step[], budget: number, variables?: Variables): Promise<Both<Reading>>;
}

/** In a database that is emptied for it, or on the data of the last candidate. */
export async function sit(lab: Lab, place: 'empty' | 'loaded'): Promise<Sitting> {
  const sessions = await lab.onBoth(async (server) =>
    sessionOn(server, await (place === 'empty' ? server.empty(false) : server.connect()), {}),
  );
  const sitting: Sitting = {
    isLost: sessions.some((session) => session instanceof Lost),
    async run(steps, budget, variables) {
      const results = sitting.isLost
        ? both(sessions, () => new Lost({ kind: 'over' }))
        : await lab.onBoth((_, side) => {
            const session = sessions[side] as Session;
            Object.assign(session.variables, variables);
            return session.execute(steps, budget);
          });
      sitting.isLost = results.some((result) => result instanceof Lost);
      return both(results, (result) =>
        result instanceof Lost ? lostIn(result, budget) : { ...result, memory: 0, size: 0, index_size: 0 },
      );
    },
    async [Symbol.asyncDispose]() {
      // The session that loads belongs to its server.
      for (const session of place === 'loaded' ? sessions : []) {
        if (!(session instanceof Lost)) await session.connection[Symbol.asyncDispose]();
      }
    },
  };
  return sitting;
}
