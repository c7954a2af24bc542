/** The same query, inside something else: another query, a join, EXPLAIN, a prepared statement. */
import { splitExplain } from '../../sql/meaning';
import type { Node } from '../../sql/rewrite';
import { editing, expression, isWithin, nameIn, required, spotsIn, textOf, wrap } from '../edits';
import { appending, freeName, meaningOfStep, replacing, steps, withNewSize } from '../script';
import { isInteger } from '../tables';
import {
  columnsAt,
  loading,
  onlyQuery,
  someColumn,
  someTable,
  someTimed,
  type Variations,
} from './variation';

const OFTEN = 'generate_series(1, 20) i';

export const WRAPPERS: Variations = {
  'within a query': {
    weight: 2,
    make(context) {
      const step = onlyQuery(context.script);
      const form = context.pick([
        'SELECT count(*) FROM ($ OFFSET 0) s',
        'SELECT * FROM ($) s ORDER BY 1 LIMIT 10',
        'SELECT * FROM ($) s LIMIT 1',
        'SELECT DISTINCT * FROM ($) s',
        'WITH w AS MATERIALIZED ($) SELECT count(*) FROM w',
      ]);
      return replacing(context.script, step, { ...step, sql: form.replace('$', () => step.sql) });
    },
  },
  'run often, and planned once': {
    weight: 0.5,
    make({ script }) {
      const step = onlyQuery(script);
      required(!step.sql.endsWith(OFTEN));
      return replacing(script, step, {
        ...step,
        sql: `SELECT sum((SELECT count(*) FROM (${step.sql}) s WHERE i > 0)) FROM ${OFTEN}`,
      });
    },
  },
  'where its estimate decides a join': {
    weight: 1.5,
    suggestedBy: /selec|estimat|numdistinct|->rows|tuples/i,
    make(context) {
      const spot = someTimed(
        context,
        (place) => place.fields.fromClause && !isWithin(place, ({ type }) => type === 'SubLink'),
      );
      const key = context.pick(
        columnsAt(context, spot),
        (column) => (isInteger(column) ? 5 : 1) * (column.isDistinct ? 3 : 1),
      );
      const { fromClause, whereClause } = spot.place.fields;
      const [script, size] = withNewSize(context.script, 'lookups', 20_000);
      const table = freeName(script, 'lookup');
      const made = steps(
        `CREATE TABLE ${table} AS SELECT g AS lookup_id, g % 100 AS amount FROM generate_series(1, :${size}) g`,
        `CREATE UNIQUE INDEX ON ${table} (lookup_id)`,
        `VACUUM ANALYZE ${table}`,
      );
      const joined = isInteger(key) ? key.name : `abs(hashtext(${key.name}::text) % :${size})`;
      const from = (fromClause as Node[]).map(textOf).join(', ');
      const where = whereClause ? ` AND (${textOf(whereClause)})` : '';
      const sql = `SELECT sum(amount) FROM ${from}, ${table} WHERE lookup_id = ${joined}${where}`;
      return { ...script, setup: [...made, ...script.setup], timed: steps(sql) };
    },
  },
  explained: {
    weight: 2,
    suggestedBy: /explain|ruleutils|\/optimizer\/|selfuncs|\/parser\/|\/rewrite\//i,
    make({ script, pick }) {
      const step = pick(script.timed.filter((each) => meaningOfStep(each).hasPlan && !each.ending));
      const [clause, sql] = splitExplain(step.sql);
      const form = pick(['EXPLAIN ', 'EXPLAIN ', 'EXPLAIN VERBOSE ', ...(clause ? ['', ''] : [])]);
      return replacing(script, step, { ...step, sql: form + sql.trim() });
    },
  },
  prepared: {
    weight: 1,
    suggestedBy: /param|plancache|generic|prun|ExecInit/i,
    make(context) {
      const { script } = context;
      const step = required(
        script.timed.length === 1 &&
          script.timed.find(
            (each) => meaningOfStep(each).hasPlan && meaningOfStep(each).verb !== 'explain' && !each.ending,
          ),
      );
      const constants = spotsIn([step], (place) => place.type === 'A_Const' && place.field === 'rexpr');
      const name = freeName(script, 'prepared');
      const [{ sql } = step] = editing(script, constants, (place, spot) =>
        place.put(expression(`$${constants.indexOf(spot) + 1}`)),
      ).timed;
      const values = constants.map(({ place }) => textOf(place.node)).join(', ');
      const before = steps('SET plan_cache_mode = force_generic_plan', `PREPARE ${name} AS ${sql}`);
      return {
        ...appending(script, 'before', ...before),
        timed: [{ ...step, sql: `EXECUTE ${name}${values && `(${values})`}` }],
      };
    },
  },
  'through a function': {
    weight: 0.7,
    suggestedBy: /functions\.c|spi|plpgsql|rewrite|inline/i,
    make(context) {
      const table = someTable(context);
      const { name: column, type } = someColumn(context, table);
      const name = freeName(context.script, 'routine');
      const body = context.pick([
        "sql AS 'SELECT $1'",
        "sql STABLE AS 'SELECT $1 LIMIT 1'",
        "plpgsql AS 'BEGIN RETURN $1; END'",
        "plpgsql AS 'BEGIN RETURN (SELECT $1); EXCEPTION WHEN OTHERS THEN RETURN NULL; END'",
        "sql SET search_path = public AS 'SELECT $1'",
      ]);
      const spot = someTimed(context, (place) => place.type === 'ColumnRef' && nameIn(place) === column);
      const script = loading(context.script, {
        sql: `CREATE FUNCTION ${name}(${type}) RETURNS ${type} LANGUAGE ${body}`,
      });
      return editing(script, [spot], (place) => wrap(place, (text) => name + text));
    },
  },
};
