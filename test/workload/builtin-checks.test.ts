import { expect, test } from 'vitest';
import { loadCatalogue } from '../../src/workload/catalogue';

/** Their timed rows, or what they copy out, depend on every value that they compute. */
const TIMED_ROWS_SUFFICE =
  `amcheck bitmap_combine bitmap_scan bloom_scan cached_scan copy_to_binary copy_to_csv
  copy_to_text early_limit explain_analyze numeric_functions pgstathashindex pgstatindex pgstattuple
  pgstattuple_dense pgstattuple_index plain_aggregates plpgsql_queries prepared_lookup row_lookup rows_to_client
  seq_scan subtransactions tid_scans trivial_statement wide_rows`.split(/\s+/);

/** They leave nothing behind, so what they get wrong is left to be counted. */
const COUNTS_SUFFICE = ['many_tables', 'pgbench_vacuum'];

const { workloads } = await loadCatalogue();
const textOf = (statements) => statements.map(({ parts }) => parts.join('')).join('\n');
const timedOf = ({ queries }) => textOf(queries.flatMap(({ measure }) => measure));
const namesOf = (some) => some.map(({ name }) => name).sort();

test('every built-in workload checks more than counts and sizes, unless its timed rows say all', () => {
  const BLIND = /^(SET |SELECT (count\([\w*]+\)|, |pg_rel\w+\('\w+'\))+( FROM |;?\s*$))/;
  const blind = workloads.filter(({ check }) => check.every((each) => BLIND.test(textOf([each]))));
  expect(namesOf(blind)).toEqual([...TIMED_ROWS_SUFFICE, ...COUNTS_SUFFICE].sort());
});

test('one that times an ORDER BY checks the place of each row', () => {
  const sorting = workloads.filter((each) => /ORDER BY/.test(timedOf(each)));
  expect(namesOf(sorting)).toContain('cached_sort');
  const unordered = sorting.filter(({ check }) => !/row_number\(\)|_agg\(.* ORDER BY/.test(textOf(check)));
  expect(namesOf(unordered)).toEqual([]);
});

test('one that builds, fills or vacuums an index searches it', () => {
  const writing = workloads.filter(
    (each) =>
      /^(CREATE INDEX|INSERT|UPDATE|MERGE|CLUSTER|VACUUM)/m.test(timedOf(each)) &&
      /CREATE INDEX|PRIMARY KEY|EXCLUDE/.test(each.setup.script + timedOf(each)),
  );
  expect(namesOf(writing)).toEqual(expect.arrayContaining(['gin_build', 'hash_insert', 'gist_vacuum']));
  expect(namesOf(writing.filter(({ check }) => !/enable_seqscan = off/.test(textOf(check))))).toEqual([]);
});

test('no check depends on how pages are laid out, unless the timed rows are about that', () => {
  const sized = workloads.filter(({ check }) => /pg_rel(ation_size|pages)|pg_stat_file/.test(textOf(check)));
  // The table of pgbench_vacuum ends with no pages at all.
  expect(namesOf(sized).filter((name) => !name.startsWith('pgstat'))).toEqual(['pgbench_vacuum']);
});
