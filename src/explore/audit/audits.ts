/** A candidate mostly gives a count, or only writes. Its audits show the values that this hides. */
import { attempt } from 'es-toolkit';
import { isDefined } from '../defined';
import { meaningOfStep, steps, tidied, type Script } from '../script';
import type { Table } from '../tables';
import { withAllRows } from '../vary/select-list';
import { onlyQuery, timedAmong } from '../vary/variation';
import { throughIndexes } from './probes';
import { withoutTies, withRanks } from './ties';

const MOST_TABLES = 2;

export function writes({ timed }: Script): boolean {
  return timed.some(
    (step) => meaningOfStep(step).writes === 'yes' && meaningOfStep(step).relations.length > 0,
  );
}

function vouchedFor(script: Script): Script[] {
  const [, audit] = attempt(() => withRanks(withoutTies(script)));
  return audit && isDefined(audit, true) ? [{ ...audit, definedSql: onlyQuery(audit).sql }] : [];
}

/** None if it shows all that it can already. */
export function auditsOfQuery(script: Script): Script[] {
  const [, shown] = attempt(() => withAllRows(script));
  return (shown ? vouchedFor(shown) : []).filter(({ definedSql }) => definedSql !== script.timed[0]?.sql);
}

/** What its tables hold afterwards, and what their indexes find. All have the same data. */
export function auditsOfWrite(script: Script, tables: Table[]): Script[] {
  const after = { ...script, setup: [...script.setup, ...script.before, ...script.timed], before: [] };
  const named = timedAmong(tables, script);
  return (named.length > 0 ? named : tables)
    .slice(0, MOST_TABLES)
    .flatMap((table) => [
      tidied({ ...after, timed: steps(`SELECT * FROM ${table.name}`) }),
      ...throughIndexes(after, table),
    ])
    .flatMap(vouchedFor);
}

/** With one row for all of its rows, which spares sending them. */
export function summed(audit: Script): Script {
  const sql = `SELECT count(*), sum(hashtext(ROW(shown.*)::text)) FROM (${onlyQuery(audit).sql}) shown`;
  return { ...audit, timed: steps(sql), definedSql: sql };
}
