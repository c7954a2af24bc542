/** Statements changed in their syntax tree, and printed again. */
import { attempt } from 'es-toolkit';
import { deparseSync } from 'pgsql-deparser';
import { parse } from './grammar';

/** What it makes outlives the session. */
export function madePermanent(sql: string): string | undefined {
  return edited(sql, (name, value) => (name === 'relpersistence' && value === 't' ? 'p' : value));
}

/** A SET that outlives the transaction. */
export function madeLasting(sql: string): string | undefined {
  return edited(sql, (name, value) => (name === 'is_local' ? undefined : value));
}

/**
 * `change` gives each field's new value. What it leaves alone keeps its text. The printer is not PostgreSQL's own,
 * so there is a result only if the grammar reads it back as the tree that was meant.
 */
function edited(sql: string, change: (name: string, value: unknown) => unknown): string | undefined {
  const tree = parse(sql);
  const wanted = tree && (JSON.parse(JSON.stringify(tree, change)) as typeof tree);
  if (!wanted || shapeOf(wanted) === shapeOf(tree)) return sql;
  const printed = attempt(() => deparseSync(wanted, { pretty: false }))[1];
  return printed && shapeOf(parse(printed)) === shapeOf(wanted) ? printed : undefined;
}

const PLACES = ['location', 'name_location', 'list_start', 'list_end', 'rexpr_list_start', 'rexpr_list_end'];

function shapeOf(tree?: object): string {
  return JSON.stringify(tree, (name, value: unknown) => (PLACES.includes(name) ? undefined : value));
}
