/** Whole statements, with the settings that they run under. */
import { range } from 'es-toolkit';
import type { Draw } from '../../explore/draw';
import { NoEdit, required } from '../../explore/edits';
import type { Priors } from '../../explore/priors';
import { steps } from '../../explore/script';
import { PARALLEL, settingStep } from '../../explore/vary/settings';
import type { Query } from '../query';
import type { Table } from '../schema/sample';
import { condition } from './conditions';
import { blockOf, tableSource } from './joins';
import { aggregateOf, selectOf } from './selects';
import { playing, type Tapes } from './tapes';
import { choose, clausesOf, columnOf, joinColumnOf, valueOf, type Forms, type Writer } from './writer';

/** More than these are summed up by the server, so that sending them is not all that is measured. */
const MOST_ROWS_SENT = 2000;

const READS: Forms<undefined, string> = {
  agg: [
    4,
    (w) => {
      const block = blockOf(w);
      const list = range(w.shape.pick([1, 1, 2])).map(() => aggregateOf(w, block).sql);
      return `SELECT ${list.join(', ')} ${clausesOf(block)}`;
    },
  ],
  select: [
    6,
    (w) => {
      const { sql, columns, rows } = selectOf(w, blockOf(w));
      if (rows <= MOST_ROWS_SENT) return sql;
      const sums = columns.map((column) => `${column.type === 'int' ? 'sum' : 'count'}(${column.sql})`);
      return `SELECT count(*), ${sums.join(', ')} FROM (${sql}) s`;
    },
  ],
};

function write(writer: Writer): string {
  const { shape } = writer;
  // Nothing refers to their rows.
  const leaves = writer.tables.filter(({ spec }) =>
    ['shipments', 'events', 'stock', 'archive', 'reviews'].includes(spec.name),
  );
  const table = writer.table.pick(leaves);
  const target = tableSource(writer, {}, undefined, table);
  const link = joinColumnOf(writer, target);
  const other = tableSource(writer, { domain: link.domain });
  const [where, isLinked] = [condition(writer, target), `${other.key.sql} = ${link.sql}`];
  const last = columnOf(writer, { columns: target.columns.slice(1) }, ['int']);
  const set = `SET ${last.sql.split('.')[1]} = ${valueOf(writer, last)}`;
  return shape.pick([
    `UPDATE ${target.sql} ${set} WHERE ${where}`,
    `UPDATE ${target.sql} ${set} FROM ${other.sql} WHERE ${isLinked} AND ${where} RETURNING ${link.sql}`,
    `DELETE FROM ${target.sql} WHERE ${where}`,
    `DELETE FROM ${target.sql} USING ${other.sql} WHERE ${isLinked} AND ${where}`,
    `INSERT INTO ${table.spec.name} SELECT * FROM ${target.sql} WHERE ${where} ON CONFLICT DO NOTHING`,
    `INSERT INTO regions AS r SELECT DISTINCT ${last.sql} FROM ${target.sql} WHERE ${where} AND ${last.sql} > 0 ON CONFLICT (id) DO UPDATE SET zone = r.zone + 1`,
    `MERGE INTO ${target.sql} USING (SELECT DISTINCT ${other.key.sql} AS c1 FROM ${other.sql}) s ON c1 = ${link.sql} WHEN MATCHED AND ${where} THEN ${shape.pick([`UPDATE ${set}`, 'DELETE'])}`,
    `SELECT count(*) FROM (SELECT 1 FROM ${target.sql} JOIN ${other.sql} ON ${isLinked} WHERE ${where} FOR UPDATE OF ${link.sql.split('.')[0]}) s`,
  ]);
}

const PLAN_KINDS = ['hashjoin', 'mergejoin', 'nestloop', 'seqscan', 'hashagg', 'sort', 'bitmapscan'];

const SETTINGS: Forms<Priors['settings'], Record<string, string>> = {
  usual: [30, () => ({})],
  'work_mem|hash_mem|spill|batch': [2, (w) => ({ work_mem: w.value.pick(['64kB', '256kB']) })],
  'partitionwise|child': [
    2,
    () => ({ enable_partitionwise_join: 'on', enable_partitionwise_aggregate: 'on' }),
  ],
  'parallel|partial|gather': [2, () => PARALLEL],
  'page_cost|cache_size': [2, () => ({ random_page_cost: '1.1' })],
  geqo: [0.7, () => ({ geqo_threshold: '3' })],
  collapse: [0.5, (w) => ({ join_collapse_limit: w.value.pick(['1', '12']), from_collapse_limit: '12' })],
  'constraint|predicate': [0.5, () => ({ constraint_exclusion: 'on' })],
  disabled: [1.5, (w) => ({ [`enable_${w.value.pick(PLAN_KINDS)}`]: 'off' })],
  // One that the lines near the patch name.
  named: [
    2,
    (w, all) => {
      const { name, values } = w.value.pick(all.filter(({ weight }) => weight > 10));
      return { [name]: w.value.pick(values) };
    },
  ],
};

const [WRITES, WITH_PARAMETERS] = [0.05, 0.06];

function writerFor(tables: Table[], { favour }: Priors, tapes: Tapes, draw: Draw): Writer {
  const draws = playing(tapes, draw);
  let aliases = 0;
  function within<T>(make: () => T): T {
    writer.depth++;
    try {
      return make();
    } finally {
      writer.depth--;
    }
  }
  const writer: Writer = {
    ...draws,
    room: draws.shape.pick([1, 1, 1, 1, 2, 2, 4]),
    ...{ tables, favour, depth: 0, ctes: [] },
    alias: (stem) => `${stem}${++aliases}`.replace(/^c/, 'cu'),
    innerBlock: (domain) => within(() => blockOf(writer, domain)),
    innerSelect: (block) => within(() => selectOf(writer, block)),
  };
  return writer;
}

/** Nothing if its parts did not fit together. */
export function generateQuery(
  tables: Table[],
  priors: Priors,
  tapes: Tapes,
  draw: Draw,
): Omit<Query, 'name'> | undefined {
  const writer = writerFor(tables, priors, tapes, draw);
  try {
    const settings = choose(writer, SETTINGS, priors.settings);
    const writes = writer.shape.chance(WRITES);
    if (!writes && writer.shape.chance(WITH_PARAMETERS)) writer.parameters = [];
    const body = writes ? write(writer) : choose(writer, READS, undefined);
    const { ctes, parameters = [] } = writer;
    const isRecursive = ctes.some((cte) => /^\w+\(/.test(cte));
    required(!(isRecursive && body.startsWith('MERGE')));
    const sql = ctes.length > 0 ? `WITH ${isRecursive ? 'RECURSIVE ' : ''}${ctes.join(', ')} ${body}` : body;
    const before = Object.entries(settings).map((pair) => settingStep(...pair));
    if (parameters.length === 0) return { before: steps(...before), sql, writes, isDefined: true };
    const prepare = `PREPARE q (${parameters.map(({ type }) => type).join(', ')}) AS ${sql}`;
    return {
      before: steps(...before, settingStep('plan_cache_mode', 'force_generic_plan'), prepare),
      sql: `EXECUTE q (${parameters.map(({ literal }) => literal).join(', ')})`,
      writes,
      isDefined: true,
    };
  } catch (error) {
    if (error instanceof NoEdit) return undefined;
    throw error;
  }
}
