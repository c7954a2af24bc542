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

/** What the tables hold after its setup, and what their indexes find. */
export function contentsOf(script: Script, tables: Table[]): Script[] {
  return tables
    .slice(0, MOST_TABLES)
    .flatMap((table) => [
      tidied({ ...script, timed: steps(`SELECT * FROM ${table.name}`) }),
      ...throughIndexes(script, table),
    ])
    .flatMap(vouchedFor);
}

/** Those that it names. It may name only a view or an index of theirs, and then it is all of them. */
export function concernedAmong(tables: Table[], script: Script): Table[] {
  const named = timedAmong(tables, script);
  return named.length > 0 ? named : tables;
}

export function auditsOfWrite(script: Script, tables: Table[]): Script[] {
  const after = { ...script, setup: [...script.setup, ...script.before, ...script.timed], before: [] };
  return contentsOf(after, concernedAmong(tables, script));
}

const [SUM_BEGINS, SUM_ENDS] = ['SELECT count(*), sum(hashtext(ROW(shown.*)::text)) FROM (', ') shown'];

/** For a query whose rows every correct server gives. */
export function asking(script: Script, sql: string): Script {
  return { ...script, timed: steps(sql), definedSql: sql };
}

/** For a query whose rows are defined: with one row for all of them, which spares sending them. */
export function summed(audit: Script): Script {
  return asking(audit, SUM_BEGINS + onlyQuery(audit).sql + SUM_ENDS);
}

export function isSummed({ definedSql, timed }: Script): boolean {
  return !!definedSql?.startsWith(SUM_BEGINS) && timed.every(({ sql }) => sql === definedSql);
}

/** What a summed one was made from. */
export function inFull(script: Script): Script {
  return asking(script, onlyQuery(script).sql.slice(SUM_BEGINS.length, -SUM_ENDS.length));
}
