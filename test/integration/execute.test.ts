/** The limits on what a candidate may send to the engine, on a real server. */
import { expect, test } from 'vitest';
import { sessionOn } from '../../src/explore/execute';
import { noWork } from '../../src/explore/work-counter';
import { withStartedServer } from '../../src/measure/ready-server';
import { connect } from '../../src/postgres/connection';
import { NO_DATA, openTrials } from '../../src/search/trials';
import { onBase } from '../support/survey';

const counter = { allow: () => undefined, isOver: () => false, take: async () => noWork() };

test('a huge answer or variable ends its candidate before it fills the memory', async () => {
  await onBase(async ({ builder, signal }, base) => {
    await using trials = await openTrials(builder, signal);
    const spec = await trials.specFor(NO_DATA, base, { loadedBy: base });
    await withStartedServer(trials.rig, spec, async (ready) => {
      await using connection = await connect(ready.server);
      const session = await sessionOn({ counter, ready }, connection, {});
      const endingOf = async (bytes, ending) =>
        (await session.execute([{ sql: `SELECT repeat('x', ${bytes}) AS long`, ending }], 1)).ending;
      expect(await endingOf(50_000_000)).toEqual({ kind: 'over' });
      expect(await endingOf(1_000_000)).toBeUndefined();
      expect(await endingOf(1_000_000, 'gset')).toBeUndefined();
      const quoting = [{ sql: "SELECT length(:'long' || :'long' || :'long')" }];
      expect((await session.execute(quoting, 1)).ending).toEqual({ kind: 'over' });
      await expect(endingOf(50_000_000, 'gset')).rejects.toThrow(/terminated/);
      expect(session.variables.long).toHaveLength(1_000_000);
    });
  });
});
