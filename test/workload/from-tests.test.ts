import { expect, test } from 'vitest';
import { neededFor } from '../../src/workload/test-history';
import { readTestScript } from '../../src/workload/test-script';

/** What the script's last statement needs. A statement with "bad" in it has failed. */
function setUpOf(script) {
  const steps = readTestScript('t.sql', script).map((each) => ({ ...each, hasFailed: /bad/.test(each.sql) }));
  return neededFor(steps.slice(0, -1), steps.slice(-1))
    .map(({ sql }) => sql)
    .join('; ');
}

test.each([
  [
    'what it names, and what that names',
    'CREATE TYPE e AS ENUM (); CREATE TABLE other (n int); CREATE TABLE s.t (c e); INSERT INTO s.t VALUES (null); SELECT 1 FROM t; SELECT * FROM t',
    'CREATE TYPE e AS ENUM (); CREATE TABLE s.t (c e); INSERT INTO s.t VALUES (null)',
  ],
  [
    'indexes, partitions and their rows',
    'CREATE TABLE p (n int) PARTITION BY LIST (n); CREATE TABLE p1 PARTITION OF p DEFAULT; INSERT INTO p1 VALUES (1); CREATE INDEX ON p (n); TABLE p',
    'CREATE TABLE p (n int) PARTITION BY LIST (n); CREATE TABLE p1 PARTITION OF p DEFAULT; INSERT INTO p1 VALUES (1); CREATE INDEX ON p (n)',
  ],
  [
    'nothing of an earlier table of the same name',
    'CREATE TABLE t (old int); CREATE TABLE kid () INHERITS (t); INSERT INTO kid VALUES (1); DROP TABLE IF EXISTS u, t CASCADE; CREATE TABLE t (n int); TABLE t',
    'CREATE TABLE t (n int)',
  ],
  [
    'nothing that failed or was rolled back',
    `CREATE TABLE t (n int); INSERT INTO t VALUES (bad); BEGIN; INSERT INTO t VALUES (1); ROLLBACK;
     BEGIN; INSERT INTO t VALUES (2); SELECT bad; COMMIT;
     BEGIN; INSERT INTO t VALUES (3); SAVEPOINT a; DROP TABLE t; ROLLBACK TO a; COMMIT; TABLE t`,
    'CREATE TABLE t (n int); INSERT INTO t VALUES (3)',
  ],
  [
    'the settings in force for each statement',
    `SET a.b = 1; RESET a.b; SET datestyle = dmy; CREATE TABLE t (d date); RESET datestyle;
     BEGIN; SET LOCAL jit = off; COMMIT; BEGIN; SET LOCAL enable_sort = off; TABLE t`,
    'SET datestyle = dmy; CREATE TABLE t (d date); RESET datestyle; SET enable_sort TO off',
  ],
  ['no setting of an earlier connection', 'SET jit = off;\n\\c -\nSELECT 1', ''],
  [
    'the view that psql would show',
    'CREATE VIEW v AS SELECT 1; CREATE VIEW w AS SELECT 2;\n\\sv v\n',
    'CREATE VIEW v AS SELECT 1',
  ],
  ['its extension', 'CREATE EXTENSION cube; SELECT cube_dim(null)', 'CREATE EXTENSION cube'],
])('a statement of a test needs %s', (_, script, expected) => {
  expect(setUpOf(script)).toBe(expected);
});

test("a test's data files are loaded through the connection, and what reaches outside is left out", () => {
  const script = String.raw`\getenv abs_srcdir PG_ABS_SRCDIR
\set filename :abs_srcdir '/data/a.data'
COPY t FROM :'filename';
\copy u from 'data/b.data' with csv
COPY t TO '/tmp/out';
ALTER SYSTEM SET jit = off;
SELECT pg_sleep(10);
COPY t FROM stdin;
1
\.
`;
  expect(
    readTestScript('t.sql', script).map(({ line, sql, dataFile, copyData }) => [
      line,
      sql,
      dataFile ?? copyData,
    ]),
  ).toEqual([
    [3, 'COPY t FROM STDIN', 'data/a.data'],
    [4, 'COPY u FROM STDIN with csv', 'data/b.data'],
    [8, 'COPY t FROM stdin', '1\n'],
  ]);
});
