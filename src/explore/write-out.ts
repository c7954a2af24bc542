/** A candidate as a workload, and as a script for plain psql. */
import type { Counted } from '../model/exploration';
import { formatSettings } from '../model/format';
import { SET_SEED } from '../postgres/load';
import { folded } from '../sql/fold';
import { assignment, scripted } from '../workload/statements';
import { drawsAtRandom } from './defined';
import { quoted } from './edits';
import {
  COUNTER,
  meaningOfStep,
  mentions,
  onlyReads,
  statementOf,
  steps,
  stepsOf,
  warmUpOf,
  type Script,
  type Step,
} from './script';

/** What psql is asked, before and after, to show a metric other than the time of one statement. */
const METERS: Record<Counted, { name: string; sql: string; isLevel?: boolean }> = {
  elapsed: { name: 'ms', sql: 'extract(epoch FROM clock_timestamp()) * 1000' },
  wal: { name: 'wal_bytes', sql: "pg_current_wal_insert_lsn() - '0/0'" },
  memory: {
    name: 'peak_bytes',
    // The peak, less what is mapped and is not the backend's own.
    sql: String.raw`(SELECT 1024 * sum(m[2]::bigint * CASE m[1] WHEN 'Size' THEN -1 ELSE 1 END) FROM regexp_matches(pg_read_file('/proc/self/status'), 'Vm(Peak|Size|Data):\s*(\d+)', 'g') m)`,
    isLevel: true,
  },
  size: {
    name: 'bytes',
    sql: "(SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'm'))",
    isLevel: true,
  },
  index_size: {
    name: 'index_bytes',
    sql: "(SELECT sum(pg_relation_size(oid)) FROM pg_class WHERE oid >= 16384 AND relkind = 'i')",
    isLevel: true,
  },
  temp: { name: 'temp_bytes', sql: '(SELECT sum(temp_bytes) FROM pg_stat_database)' },
  writes: { name: 'writes', sql: '(SELECT sum(writes) + sum(extends) FROM pg_stat_io)' },
};

function linesOf(some: Step[]): string[] {
  const lines: string[] = [];
  for (let at = 0; at < some.length;) {
    const { sql, ending, copyData, times } = some[at] as Step;
    if (!times) {
      lines.push(ending ? `${folded(sql)} \\${ending}` : scripted(folded(sql), { copyData }));
      at++;
      continue;
    }
    const makers: string[] = [];
    while (some[at]?.times === times) makers.push(makerOf(folded((some[at++] as Step).sql)));
    const series = makers.some((maker) => maker.startsWith('format('))
      ? `0, :${times} - 1) i`
      : `1, :${times})`;
    lines.push(`SELECT ${makers.join(', ')} FROM generate_series(${series} \\gexec`);
  }
  return lines;
}

/** An expression for a statement's text, since psql fills no variable into a string. */
function makerOf(sql: string): string {
  const { parts } = statementOf(sql);
  if (parts.length === 1 && !sql.includes(COUNTER)) return quoted(sql);
  const values = ['i'];
  const form = parts.map((part, index) => {
    if (index % 2 === 0) return part.replaceAll('%', '%%').replaceAll(COUNTER, '%1$s');
    values.push(`:'${part.replace(/[:'"]/g, '')}'`);
    return `%${values.length}$${part.includes("'") ? 'L' : 's'}`;
  });
  return `format(${quoted(form.join(''))}, ${values.join(', ')})`;
}

/** With the settings under which it was explored, where a usual server has others. */
function sessionOf(script: Script): Step[] {
  const sets = (name: string): boolean =>
    Object.hasOwn(script.given?.settings ?? {}, name) ||
    script.before.some((step) => meaningOfStep(step).setting?.name === name);
  // The counts do not see a commit's wait for the disk, so it could make a quick script take an hour.
  const commitsOften =
    (script.timed.some(({ times }) => times) &&
      script.timed.some((step) => meaningOfStep(step).writes === 'yes')) ||
    (script.timed.some((step) => ['call', 'do'].includes(meaningOfStep(step).verb)) &&
      stepsOf(script).some((step) => mentions(step, 'commit')));
  const mayBeParallel = script.timed.some((step) =>
    ['select', 'explain', 'execute', 'call'].includes(meaningOfStep(step).verb),
  );
  return [
    ...steps(
      ...(mayBeParallel && !sets('max_parallel_workers_per_gather')
        ? ['SET max_parallel_workers_per_gather = 0']
        : []),
    ),
    ...steps(
      ...(commitsOften &&
      !sets('synchronous_commit') &&
      meaningOfStep(script.timed[0] as Step).verb !== 'begin'
        ? ['SET synchronous_commit = off']
        : []),
    ),
    ...script.before,
  ];
}

function assignmentsOf({ variables }: Script): string[] {
  return Object.entries(variables).map((pair) => assignment(...pair));
}

/** Its variables are its own, whatever size and values the run has. */
export function workloadText(script: Script, title: string, metric?: Counted): string {
  const before = linesOf([...sessionOf(script), ...warmUpOf(script)]);
  const taken = ['rows', ...Object.keys(script.given?.variables ?? {})].join('|');
  return [
    `-- @title   ${title}`,
    '-- @kind    cpu',
    ...(onlyReads(script) ? ['-- @settle'] : []),
    ...assignmentsOf(script),
    '',
    '-- @setup',
    ...linesOf(script.setup),
    ...(before.length > 0 ? ['', '-- @before', ...before] : []),
    '',
    '-- @measure',
    ...linesOf(script.timed),
    ...(metric === 'index_size' ? ['', `-- @metric ${metric} lower`, `SELECT ${METERS[metric].sql};`] : []),
    '',
  ]
    .join('\n')
    .replace(new RegExp(String.raw`(?<=\\set |(?<!:):'?)(${taken})\b`, 'g'), 'own_$1');
}

/** Its last line of output has the amount. Without a metric, its output is the timed steps' rows. */
export function psqlScript(script: Script, metric?: Counted): string {
  const timed = linesOf(script.timed);
  const settings = formatSettings(script.given?.settings ?? {});
  // A fault may turn on the very values that were drawn.
  const seeding = (some: Step[]): string[] => (!metric && some.some(drawsAtRandom) ? [`${SET_SEED};`] : []);
  const start = [
    ...(settings.length > 0 ? [`-- The server was started with ${settings.join(' ')}.`] : []),
    ...assignmentsOf(script),
    '\\o /dev/null',
    ...seeding(script.setup),
    ...linesOf(script.setup),
    '\\connect',
    ...seeding([...script.before, ...script.timed]),
    ...linesOf([...sessionOf(script), ...(metric === 'elapsed' ? [] : warmUpOf(script))]),
  ];
  const isOne = script.timed.length === 1 && !script.timed[0]?.times && !script.timed[0]?.ending;
  const warmUp = onlyReads(script) ? timed : [];
  if (!metric) return [...start, '\\o', ...timed, ''].join('\n');
  if (metric === 'elapsed' && isOne) {
    return [...start, '\\timing on', ...timed, ...warmUp.map(() => '\\g'), ''].join('\n');
  }
  const { name, sql, isLevel } = METERS[metric];
  const flush = sql.includes('pg_stat_') ? ['SELECT pg_stat_force_next_flush();'] : [];
  return [
    ...start,
    ...(isLevel ? [] : [...warmUp, ...flush, `SELECT ${sql} AS earlier \\gset`]),
    ...timed,
    ...flush,
    '\\o',
    `SELECT ${isLevel ? sql : `round(${sql} - :earlier, 1)`} AS ${name};`,
    '',
  ].join('\n');
}

export function amountShownIn(output: string): number {
  const last = output.trimEnd().split('\n').at(-1) ?? '';
  return Number(/^Time: ([\d.]+) ms/.exec(last)?.[1] ?? (last || NaN));
}
