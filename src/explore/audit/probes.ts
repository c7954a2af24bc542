/** Queries that go through an index, with each of its operators. */
import { steps, tidied, type Script } from '../script';
import type { Index, Table } from '../tables';
import { valueOfType } from '../typed-values';
import { withUsualSizes } from '../vary/generators';
import { plannedWithout } from '../vary/settings';

const MOST_OPERATORS = 4;
/** An entry that a tree or a hash has lost shows only when its own key is sought. */
const [LOOKUPS, LISTED, SCANS] = [2000, 200, 10];

function probesOf(table: string, { keys, method, predicate, operators }: Index): string[] {
  const [key = ''] = keys;
  const counting = (condition: string): string =>
    `SELECT count(*) FROM ${table} WHERE ${condition}${predicate ? ` AND ${predicate}` : ''}`;
  const some = (of: string, count: number): string =>
    `SELECT DISTINCT ON (md5((${of})::text)) ${of} AS v FROM ${table} ORDER BY md5((${of})::text) LIMIT ${count}`;
  const searches = operators.slice(0, MOST_OPERATORS).flatMap(({ name, otherType }) => {
    const count = name === '=' && ['btree', 'hash'].includes(method) ? LOOKUPS : SCANS;
    const value = otherType && valueOfType(otherType);
    if (otherType && !value) return [];
    const sought = value ? `SELECT ${value} AS v FROM generate_series(1, ${count}) g` : some(key, count);
    return `SELECT v, (${counting(`(${key}) ${name} sought.v`)}) FROM (${sought}) sought`;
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
    .flatMap((index) => probesOf(name, index))
    .map((sql) => tidied(withUsualSizes({ ...forced, timed: steps(sql) })));
}
