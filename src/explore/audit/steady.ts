/** Puts to the base itself whether a script's rows are defined. Its text cannot show all that leaves them open. */
import type { Trial } from '../compare';
import { LARGE, type Refiner } from '../shrink';
import { appending, steps, type Script } from '../script';
import { plannedWithout } from '../vary/settings';

const OTHER_PLANS = [
  ['seqscan', 'hashagg', 'hashjoin'],
  ['indexscan', 'indexonlyscan', 'bitmapscan', 'sort', 'mergejoin'],
];

/** Triggers and rules are off meanwhile, and a table that will not have it stays as it is. */
const TURN_ROUND = `DO $$DECLARE own record; BEGIN SET LOCAL session_replication_role = replica;
  FOR own IN SELECT attrelid::regclass AS name, string_agg(quote_ident(attname), ', ') AS list
    FROM pg_attribute JOIN pg_class ON oid = attrelid
    WHERE oid >= 16384 AND relkind = 'r' AND attnum > 0 AND NOT attisdropped AND attgenerated = '' GROUP BY 1
  LOOP BEGIN
    EXECUTE format('WITH gone AS (DELETE FROM ONLY %s RETURNING ctid AS was_at, *)
      INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM gone ORDER BY was_at DESC', own.name, own.list);
  EXCEPTION WHEN OTHERS THEN END; END LOOP; END$$`;

function disturbed(script: Script): Script[] {
  return [
    ...OTHER_PLANS.map((nodes) => plannedWithout(script, nodes)),
    appending(script, 'setup', ...steps(TURN_ROUND)),
  ];
}

/** Whether the base gives the same rows under other plans, and with its tables in the other order. */
export async function isSteady(refiner: Refiner, { script, timed }: Trial): Promise<boolean> {
  for (const other of disturbed(script)) {
    const [base] = (await refiner.compare(other, LARGE)).timed ?? [];
    if (base && !base.ending && base.rows !== timed?.[0].rows) return false;
  }
  return true;
}
