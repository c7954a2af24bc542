/** A known crash is made short, on servers that are made up here. */
import { range } from 'es-toolkit';
import { expect, test } from 'vitest';
import { steps, stepsOf } from '../../src/explore/script';
import { firstFaultAmong } from '../../src/explore/shorten';
import { noWork } from '../../src/explore/work-counter';
import { SideFailure } from '../../src/measure/sampler';

const SEED = {
  origin: 'own',
  variables: {},
  setup: [],
  before: steps(
    'CREATE TEMP TABLE t (a int)',
    'GRANT SELECT ON t TO nobody',
    ...range(300).map((number) => `INSERT INTO t VALUES (${number})`),
  ),
  timed: steps('SELECT a FROM t'),
};

/** Each crash costs a second, as its restart does. */
function serversThat(crashOn) {
  const reading = (ending) => ({ ...noWork(), rows: '', ending });
  return {
    code: { changes: [], functions: new Set(), watched: [new Map(), new Map()] },
    isHurried: () => false,
    async compare(script) {
      const refused = script.setup.filter(({ sql }) => sql.includes('nobody'));
      const loads = refused.map((step) => ({
        unit: [step],
        executions: [reading({ kind: 'error' }), reading({ kind: 'error' })],
      }));
      const crashes = stepsOf(script).some(({ sql }) => sql.startsWith('CREATE')) && crashOn(script);
      const timed =
        loads.length > 0 ? undefined : [reading(), reading(crashes ? { kind: 'crash' } : undefined)];
      return { script, loads, timed, loadPasses: 0, spent: timed && crashes ? 1000 : 20 };
    },
    inPsql: async (side) => (side ? new SideFailure('It died.', { kind: 'crash' }) : ''),
  };
}

const hasRow = (some) => some.some(({ sql }) => sql.includes('(217)'));

test('of hundreds of statements, one that fails among them, only those that the crash needs are left', async () => {
  const found = await firstFaultAmong(
    serversThat((script) => hasRow(stepsOf(script))),
    [SEED],
  );
  expect(found.failure.kind).toBe('crash');
  expect(found.reproducer.match(/^(CREATE|GRANT|INSERT|\\connect).*/gm)).toEqual([
    'CREATE TABLE t (a int);',
    'INSERT INTO t VALUES (217);',
    '\\connect',
  ]);
});

test('a crash that needs what its own session has done keeps that in the session', async () => {
  const found = await firstFaultAmong(
    serversThat(({ before }) => hasRow(before)),
    [SEED],
  );
  expect(found.reproducer.match(/^(CREATE|GRANT|INSERT|\\connect).*/gm)).toEqual([
    '\\connect',
    'CREATE TEMP TABLE t (a int);',
    'INSERT INTO t VALUES (217);',
  ]);
});

test('there is no script if the crash does not come again', async () => {
  expect(
    await firstFaultAmong(
      serversThat(() => false),
      [SEED],
    ),
  ).toBeUndefined();
});
