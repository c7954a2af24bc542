/** Other ways to keep the same rows: indexes, partitions, constraints and storage. */
import { editing, required, spotsIn, statement, textOf } from '../edits';
import {
  COUNTER,
  freeName,
  meaningOfStep,
  repeated,
  replacing,
  steps,
  withNewSize,
  type Script,
  type Step,
} from '../script';
import { isInteger, type Table } from '../tables';
import { loading, someColumn, someTable, someValue, type Context, type Variations } from './variation';
import { written } from './written-queries';

/** With the letters of `written`. */
const INDEXES: [string, RegExp][] = [
  ['CREATE INDEX ON T (A)', /btree|_bt_|index/i],
  ['CREATE INDEX ON T (B)', /btree|_bt_|index/i],
  ['CREATE INDEX ON T (B, A)', /btree|_bt_|index/i],
  ['CREATE INDEX ON T (A, B)', /btree|_bt_|index/i],
  ['CREATE UNIQUE INDEX ON T (A)', /unique/i],
  ['ALTER TABLE T ADD PRIMARY KEY (A)', /unique|primary|notnull/i],
  ['CREATE INDEX ON T (A) INCLUDE (B)', /includ|nkeyatts/i],
  ['CREATE INDEX ON T (A) WHERE B IS NOT NULL', /predicate|indpred|partial/i],
  ['CREATE INDEX ON T (B) WHERE A IN (V, V)', /predicate|indpred|partial/i],
  ['CREATE INDEX ON T ((A::text || 1))', /expression|indexprs/i],
  ['CREATE INDEX ON T USING hash (A)', /access\/hash/],
  ['CREATE INDEX ON T USING brin (B)', /brin|summariz/i],
  ['CREATE INDEX ON T USING gin (A)', /\bgin/i],
  ['CREATE INDEX ON T USING gist (A)', /\bgist/i],
  ['CREATE INDEX ON T USING spgist (A)', /spg/i],
];

const CONSTRAINTS: [string, RegExp][] = [
  ['ALTER TABLE T ALTER A SET NOT NULL', /not_?null|nullable/i],
  ['ALTER TABLE T ADD CHECK (A IS NOT NULL OR B IS NULL)', /constraint|predtest/i],
  ['ALTER TABLE T ADD FOREIGN KEY (A) REFERENCES U (X)', /foreign|fkey|\bri_/i],
  ['ALTER TABLE T REPLICA IDENTITY FULL', /replica|logical/i],
  ['ALTER TABLE T ADD extra int DEFAULT 1', /missing/i],
  ['ALTER TABLE T SET (fillfactor = 50)', /fillfactor|\bhot|same page|heap_update|prun/i],
  ['ALTER TABLE T ALTER A SET STORAGE external', /toast|slice|external/i],
  ['ALTER TABLE T ALTER A SET STATISTICS 5000', /mcv|histogram|statistic/i],
  ['ALTER TABLE T SET UNLOGGED', /unlogged|NeedsWAL/i],
  ['CREATE STATISTICS ON A, B FROM T', /statistics\/|ndistinct|dependenc/i],
  [
    'CREATE TRIGGER same BEFORE UPDATE ON T FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()',
    /trigger/i,
  ],
];

/** Gives the script with the table made empty and filled afterwards, and the step that makes it. */
function madeEmpty(script: Script, { name, columns }: Table): [Script, Step] {
  const maker = required(
    script.setup.find(
      (step) => meaningOfStep(step).verb === 'create' && meaningOfStep(step).subjects[0] === name,
    ),
  );
  if (meaningOfStep(maker).type !== 'CreateTableAsStmt') return [script, maker];
  const [query] = spotsIn([maker], ({ field }) => field === 'query');
  const made = {
    sql: `CREATE TABLE ${name} (${columns.map((column) => `${column.name} ${column.type}`).join(', ')})`,
  };
  return [replacing(script, maker, made, { sql: `INSERT INTO ${name} ${textOf(query?.place.node)}` }), made];
}

/** Before the table's rows go in, or after. */
function adding(context: Context, script: Script, added: Step[], isEarly: boolean): Script {
  const { relations } = meaningOfStep(required(added[0]));
  const table = context.tables.find(({ name }) => name === relations[0]);
  if (!isEarly || !table) return loading(script, ...added);
  const [split, maker] = madeEmpty(script, table);
  return replacing(split, maker, maker, ...added);
}

function someIndex(context: Context): Step[] {
  const hasOnly = (categories: string): boolean =>
    context.tables.every(({ columns }) => columns.every(({ category }) => categories.includes(category)));
  // These have no operator classes for numbers.
  const usable = INDEXES.filter(
    ([form]) => !/gi(n|st)/.test(form) || !hasOnly(form.includes('spgist') ? 'N' : 'NS'),
  );
  const [form] = context.pick(
    usable,
    (index) => (INDEXES.indexOf(index) < 4 ? 2 : 0.5) * context.priors.favour(index[1]) ** 1.5,
  );
  return steps(written(context, form));
}

export const SCHEMA: Variations = {
  index: {
    weight: 5,
    suggestedBy: /index|btree|_bt_/i,
    make: (context) => adding(context, context.script, someIndex(context), context.chance(0.25)),
  },
  'another order in an index': {
    weight: 1,
    suggestedBy: /\/nbtree\/|indoption|direction|backward|reverse|nulls_?first|pathkey/i,
    make({ script, pick }) {
      const spot = pick(spotsIn(script.setup, ({ field }) => field === 'indexParams'));
      const order = pick([
        { ordering: 'SORTBY_DESC' },
        { ordering: 'SORTBY_DESC' },
        { nulls_ordering: 'SORTBY_NULLS_FIRST' },
      ]);
      return editing(script, [spot], ({ fields }) => Object.assign(fields, order));
    },
  },
  'index on one partition': {
    weight: 2,
    suggestedBy: /append|partition|child/i,
    make(context) {
      const table = context.pick(context.tables.filter(({ child }) => child));
      return loading(context.script, {
        sql: `CREATE INDEX ON ${table.child} (${someColumn(context, table).name})`,
      });
    },
  },
  'many indexes': {
    weight: 0.7,
    suggestedBy: /indexlist|NumIndices|nindexes/i,
    make(context) {
      const [script, times] = withNewSize(context.script, 'indexes', 12);
      return adding(context, script, repeated(times, someIndex(context)), false);
    },
  },
  'constraint or storage': {
    weight: 2.5,
    suggestedBy: /constraint|toast|trigger|statistic|fillfactor/i,
    make(context) {
      const [form] = context.pick(CONSTRAINTS, ([, words]) => context.priors.favour(words) ** 1.5);
      const added = steps(written(context, form));
      const key = /REFERENCES (\S+ .*)/.exec(added[0]?.sql ?? '')?.[1];
      if (key) return loading(context.script, { sql: `CREATE UNIQUE INDEX ON ${key}` }, ...added);
      return adding(context, context.script, added, / SET (STORAGE|\()/.test(form));
    },
  },
  partitions: {
    weight: 2.5,
    suggestedBy: /partition|inherit|child|appinfo|append|rtable/i,
    make(context) {
      const table = someTable(context);
      required(!table.isPartitioned);
      const key = someColumn(context, table);
      const [split, maker] = madeEmpty(context.script, table);
      const [script, times] = withNewSize(split, 'partitions', context.pick([4, 60]));
      const child = `CREATE TABLE ${freeName(script, 'part')}${COUNTER}`;
      const way = context.pick(['HASH', 'RANGE', 'LIST', 'INHERITS']);
      if (way === 'INHERITS') {
        return replacing(script, maker, maker, { sql: `${child} () INHERITS (${table.name})`, times });
      }
      // Only numbers can be counted off. Other keys get one partition, by a value that they have.
      const isCounted = way === 'HASH' || isInteger(key);
      const value = isCounted ? COUNTER : someValue(context, key);
      const bounds = {
        HASH: `WITH (MODULUS :${times}, REMAINDER ${COUNTER})`,
        RANGE: isCounted
          ? `FROM (${value} * 100) TO (${value} * 100 + 100)`
          : `FROM (MINVALUE) TO (${value})`,
        LIST: `IN (${value})`,
      }[way];
      const sql = `${child} PARTITION OF ${table.name} FOR VALUES ${bounds}`;
      const made = [
        isCounted ? { sql, times } : { sql: sql.replace(COUNTER, '0') },
        ...(way === 'HASH'
          ? []
          : steps(`CREATE TABLE ${freeName(script, 'rest')} PARTITION OF ${table.name} DEFAULT`)),
      ];
      const { partspec } = statement(`CREATE TABLE t () PARTITION BY ${way} (${key.name})`);
      return editing(
        replacing(script, maker, maker, ...made),
        spotsIn([maker], ({ type }) => type === 'CreateStmt'),
        ({ fields }) => (fields.partspec = partspec),
      );
    },
  },
};
