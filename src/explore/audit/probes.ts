/** Queries that go through an index, with each of its operators. */
import { sortBy } from 'es-toolkit';
import type { Draw } from '../draw';
import { steps, tidied, type Script } from '../script';
import type { Index, Table } from '../tables';
import { valueOfType } from '../typed-values';
import { withUsualSizes } from '../vary/generators';
import { plannedWithout } from '../vary/settings';

const [MOST_INDEXES, MOST_OPERATORS] = [3, 4];
/** An entry that a tree or a hash has lost shows only when its own key is sought. */
const [LOOKUPS, LISTED, SCANS] = [2000, 200, 10];

function probesOf(table: string, { keys, method, predicate, operators }: Index): string[] {
  const [key = ''] = keys;
  const counting = (condition: string): string =>
    `SELECT count(*) FROM ${table} WHERE ${condition}${predicate ? ` AND ${predicate}` : ''}`;
  const some = (of: string, count: number): string =>
    `SELECT DISTINCT ON (md5((${of})::text)) ${of} AS v FROM ${table} ORDER BY md5((${of})::text) LIMIT ${count}`;
  const searches = operators.slice(0, MOST_OPERATORS).flatMap(({ name, otherType, isDistance }) => {
    const count = name === '=' && ['btree', 'hash'].includes(method) ? LOOKUPS : SCANS;
    const value = otherType && valueOfType(otherType);
    if (otherType && !value) return [];
    const sought = value ? `SELECT ${value} AS v FROM generate_series(1, ${count}) g` : some(key, count);
    const test = `(${key}) ${name} sought.v`;
    const nearest = `ARRAY(SELECT ${test} FROM ${table} WHERE ${predicate ?? 'true'} ORDER BY 1 LIMIT ${LISTED})`;
    return `SELECT v, (${isDistance ? nearest : counting(test)}) FROM (${sought}) sought`;
  });
  const inOrder = [
    counting(keys.map((each) => `(${each}) = ANY (ARRAY(${some(each, LISTED)}))`).join(' AND ')),
    `SELECT ${keys.join(', ')} FROM ${table} WHERE ${predicate ?? 'true'} ORDER BY ${key} DESC`,
  ];
  return [...searches, counting(`(${key}) IS NULL`), ...(method === 'btree' ? inOrder : [])];
}

export function throughIndexes(script: Script, { name, indexes }: Table): Script[] {
  const forced = plannedWithout(script, ['seqscan']);
  return indexes
    .slice(0, MOST_INDEXES)
    .flatMap((index) => probesOf(name, index))
    .map((sql) => tidied(withUsualSizes({ ...forced, timed: steps(sql) })));
}

/** Its probes are then by other keys and operators each time. */
export function shuffled({ uniform }: Draw, table: Table): Table {
  const mixed = <T>(items: T[]): T[] =>
    sortBy(
      items.map((item) => ({ item, rank: uniform() })),
      ['rank'],
    ).map(({ item }) => item);
  const indexes = table.indexes.map((index) => ({
    ...index,
    operators: [...index.operators.slice(0, 1), ...mixed(index.operators.slice(1))],
  }));
  return { ...table, indexes: mixed(indexes) };
}
