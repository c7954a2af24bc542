import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../src/model/errors';
import {
  chooseWorkload,
  loadCatalogue,
  loadWorkloadFile,
  workloadTemplate,
} from '../../src/workload/catalogue';
import { isPlain, parseWorkload, workloadFor } from '../../src/workload/parse';
import { plannedSqlOf, seemsReadOnly, sqlOf } from '../../src/workload/statements';
import { temporaryFolders } from '../support/folders';
import { initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const parse = (text) => parseWorkload({ name: 'job', text });
const measured = (sql) =>
  parse(`-- @measure\n${sql}`).measure.map((statement) => sqlOf(statement, { rows: '42' }));

const CLEAN = `-- @title   Größe: 表
-- @reaches heap_beginscan, other
-- @set     work_mem = '64MB'
-- @setup   a remark
CREATE FUNCTION f() RETURNS text LANGUAGE sql AS $é$ SELECT ';
-- @check
' $é$;
-- @measure
SELECT f(), 'ü', :rows;
-- @check
SELECT 1`;

test.each([
  ['clean', CLEAN],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['a BOM', `\uFEFF${CLEAN}`],
  ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
  [
    'other letter case and spacing',
    CLEAN.replace('@title', '@Title:').replace('-- @measure', '  --@MEASURE  '),
  ],
])('reads a file with %s', async (_, content) => {
  const workload = await loadWorkloadFile(`${makeFolder({ 'job.sql': content })}/job.sql`);
  expect(workload).toMatchObject({
    name: 'job',
    title: 'Größe: 表',
    reaches: ['heap_beginscan', 'other'],
    settings: { work_mem: '64MB' },
    check: [{ line: 11 }],
  });
  expect(workload.setup.script).toBe(`\n\n\n\n${CLEAN.split('\n').slice(4, 7).join('\n')}`);
  expect(workload.measure.map((statement) => sqlOf(statement, { rows: '7' }))).toEqual([
    "SELECT f(), 'ü', 7",
  ]);
});

test.each([
  [String.raw`SELECT E'a\';b'; SELECT 'it''s;', ";"`, [String.raw`SELECT E'a\';b'`, `SELECT 'it''s;', ";"`]],
  ['SELECT /* ; /* ; */ ; */ 1 -- ;\n;;', ['SELECT /* ; /* ; */ ; */ 1 -- ;']],
  [
    "SELECT ':rows', :'rows', 1::rows, :rows2, :rows/2, a$b$, $1",
    ["SELECT ':rows', '42', 1::rows, :rows2, 42/2, a$b$, $1"],
  ],
  [
    'CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2); END',
    ['CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)', 'END'],
  ],
  [
    'CREATE PROCEDURE p() BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END; CALL p()',
    ['CREATE PROCEDURE p() BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END', 'CALL p()'],
  ],
])('splits %s', (sql, statements) => {
  expect(measured(sql)).toEqual(statements);
});

test('variables are filled in and quoted as psql does it', () => {
  const [statement] = parse(`-- @measure\nSELECT :v, :'v', :"v", a[1:n], :constructor`).measure;
  expect(sqlOf(statement, { v: String.raw`a'"\b` })).toBe(
    String.raw`SELECT a'"\b,  E'a''"\\b', "a'""\b", a[1:n], :constructor`,
  );
});

test("psql's commands for display are passed over, and \\watch repeats", () => {
  const workload = parse(
    '\\timing on\n\\set n 3\n-- @measure\n\\o /dev/null\nSELECT :n \\watch i=0 c=5\n\\o\n',
  );
  expect(workload).toMatchObject({ repeat: 5, measure: [{ line: 5 }], setup: { script: '\n\\set n 3\n' } });
  expect(measured('SELECT 1 \\g out.txt\nSELECT 2;\n\\watch c=2')).toEqual([
    'SELECT 1',
    'SELECT 2',
    'SELECT 2',
    'SELECT 2',
  ]);
});

test.each([
  ['EXPLAIN (ANALYZE, BUFFERS) SELECT 1', 'SELECT 1'],
  ['explain analyze verbose\nUPDATE t SET n = 1', 'UPDATE t SET n = 1'],
  ['VACUUM t', undefined],
])('the plan of %j is that of %j', (sql, planned) => {
  expect(plannedSqlOf(parse(`-- @measure\n${sql}`).measure[0], {})?.trim()).toBe(planned);
});

test.each([
  ["COPY (SELECT 1) TO '/tmp/x';", true],
  ["CREATE TABLE t AS SELECT pg_read_file('/tmp/x');", true],
  ["DO $$ BEGIN PERFORM lo_import('/tmp/x'); END $$;", true],
  ["SELECT format('COPY t FROM %L', 'x') \\gexec", true],
  ['SELECT 1 \\g /tmp/x', true],
  ['\\set n `cat n`', true],
  ["COPY t FROM stdin;\nfrom 'x'\n\\.\nSELECT 'a' || 'b' FROM t;", false],
  ['CREATE TEMP TABLE staging AS SELECT 1;\nCREATE TABLE t AS TABLE staging;', false],
])('a setup of %j uses what is outside its cluster: %s', (setup, usesOutside) => {
  expect(parse(`-- @setup\n${setup}\n-- @measure\nTABLE t;`).setup.usesOutside).toBe(usesOutside);
});

test.each([
  ["COPY t FROM /* a file */ '/tmp/x'", true, false],
  ["COPY t FROM :'file'", true, false],
  ["COPY (SELECT ';', :rows) TO '/dev/null'", true, false],
  ["COPY (SELECT ';') TO $$/tmp/x$$", true, true],
  ["COPY t FROM PROGRAM 'cat'", true, true],
  ["COPY (SELECT extract(day FROM '1 day'::interval), :rows) TO STDOUT", false, false],
  ["COPY t TO '/tmp/x' WITH NEW SYNTAX", true, true],
  ["DO $$ BEGIN IF true THEN COPY t FROM '/tmp/x'; END IF; END $$", true, false],
  ["DO 'BEGIN EXECUTE ''COPY t TO ''''/tmp/x''''''; END'", true, true],
  ["DO $$ BEGIN EXECUTE 'COPY t TO ''' || name || ''''; END $$", true, true],
  ["DO $$ BEGIN EXECUTE format('COPY t TO %L', name); END $$", true, true],
  ["SELECT \"dblink_exec\"('other', 'VACUUM')", true, true],
  ['CREATE EXTENSION file_fdw', true, false],
  ["SELECT copy, 'a copy from $1' /* no dblink */ FROM t", false, false],
])('%j uses what is outside: %s; two sides would share it: %s', (sql, uses, shares) => {
  const { setup, sharesOutside } = parse(`-- @setup\n${sql};\n-- @measure\n${sql};`);
  expect([setup.usesOutside, sharesOutside]).toEqual([uses, shares]);
});

test('a setup names the databases that it creates, also through \\gexec', () => {
  const setup = "CREATE /**/ DATABASE A;\nSELECT 'create database b' \\gexec\n-- create database c";
  expect(parse(`-- @setup\n${setup}\n-- @measure\nSELECT 1;`).setup.databases).toEqual(['a', 'b']);
});

test('keeps the data of a COPY apart', () => {
  const { measure } = parse("-- @measure\nCOPY t FROM stdin;\nit's\n;\n\\.\nSELECT 1;");
  expect(measure).toMatchObject([{ copyData: "it's\n;\n" }, { line: 6 }]);
});

test.each([
  ['SELECT 1;\n-- @setup\n-- @measure\nSELECT 1;', /^job.sql:1: .*no section/],
  ['-- @setup\nSELECT 1;', /nothing to time/],
  ['-- @setup\n\n-- @mesure\nSELECT 1;', /^job.sql:3: @mesure is not a marker/],
  ['-- @measure\nSELECT 1;\n-- @measure\nSELECT 2;', /^job.sql:1: each of several needs a name/],
  ['-- @measure a\nSELECT 1;\n-- @measure a\nSELECT 2;', /^job.sql:3: each of several needs a name/],
  [
    '-- @measure a\nSELECT 1;\n-- @measure b\nSELECT 2;\n-- @setup\nSELECT 3;',
    /^job.sql:5: .*leads up to nothing/,
  ],
  ['-- @measure\nSELECT 1;\n-- @check\n-- @check', /^job.sql:4: a second @check/],
  ['-- @vary n=1,2\n-- @measure\nSELECT :m::n;', /^job.sql:1: nothing refers to :n/],
  ['-- @vary rows=1,2\n-- @measure\nSELECT :rows;', /^job.sql:1: .*--size/],
  ['\n-- @module gone.c\n-- @measure\nSELECT 1;', /^job.sql:2: there is no C file "gone.c"/],
  ['-- @measure\nSELECT 1;\n-- @metric n\nSELECT 1;', /^job.sql:3: write @metric NAME lower/],
  ['-- @measure\nSELECT 1;\n-- @metric wal lower\nSELECT 1;', /^job.sql:3: there is a metric wal already/],
  ['-- @background many\n-- @measure\nSELECT 1;', /^job.sql:1: @background takes sessions=N and loop/],
  ['-- @background sessions=9999\n-- @measure\nSELECT 1;', /^job.sql:1: that is more than 5000/],
  ['-- @shell\n# to do', /^job.sql:1: nothing to time/],
  ['-- @repeat 2\n-- @shell\ntrue', /^job.sql:2: @repeat does not apply to @shell/],
  ['-- @pgbench time=1 transactions=5\nSELECT 1;', /^job.sql:1: give transactions= or time=/],
  ['-- @pgbench rate=1\nSELECT 1;\n-- @pgbench rate=2\nSELECT 2;', /^job.sql:3: only weight= and builtin=/],
  ["-- @measure\nSELECT 1;\nSELECT 'open;\n", /^job.sql:3: this ' quote is never closed/],
  ['-- @measure\nDO $x$ BEGIN END $y$;', /^job.sql:2: this \$x\$ quote/],
  ['-- @measure\n\\i other.sql\nSELECT 1;', /^job.sql:2: .*backslash commands, \\i works only in @setup/],
  ['-- @measure\nSELECT 1 \\watch 1', /^job.sql:2: \\watch needs a count/],
  ['-- @setup\nSELECT 1 \\watch 1\n-- @measure\nSELECT 1', /^job.sql:2: \\watch needs a count/],
  ['-- @measure\n\\o |wc\nSELECT 1', /^job.sql:2: .*backslash/],
  [
    '-- @setup\nSELECT 1;\nCREATE TEMP TABLE t (n int);\n-- @measure\nSELECT n FROM t;',
    /^job.sql:3: the temporary t ends with @setup's session/,
  ],
  ['-- @repeat many\n-- @measure\nSELECT 1;', /^job.sql:1: @repeat takes a whole number/],
  ['-- @set io_method=sync\n-- @measure\nSELECT 1;', /^job.sql:1: .*--io-method/],
  ['-- @pgbench transactions=5', /^job.sql:1: .*builtin=NAME or a script/],
])('refuses %j', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('each named query has the sections above it, and only a variable that the setup reads changes the data', () => {
  const workload = parse(String.raw`\set width 5
-- @vary width=1,2
-- @vary top=3
-- @setup
CREATE TABLE t AS SELECT :width
-- @measure few
SELECT :top;
-- @before
SET jit = off;
-- @measure same_data
SELECT 2;
-- @setup
CREATE INDEX ON t (a);
-- @shell dump
echo "it's" # don't
`);
  const [few, sameData, dump] = ['few', 'same_data', 'dump'].map((query) =>
    workloadFor(workload, { query, variables: { width: '2', top: '3' } }),
  );
  expect(few.setup).toEqual(sameData.setup);
  expect(few.setup.variables).toEqual({ width: '2' });
  expect(few.setup.script.trim()).toBe('CREATE TABLE t AS SELECT :width');
  expect([few, sameData, dump].map(({ before }) => before.length)).toEqual([0, 1, 1]);
  expect(dump.setup.script.split('\n').slice(11)).toEqual([';', 'CREATE INDEX ON t (a);']);
  expect(dump.timed).toEqual({ kind: 'shell', script: `echo "it's" # don't\n`, line: 15 });
});

test.each([
  [
    String.raw`\copy t (a, b) from 'it''s.csv' with (format csv);`,
    'COPY t (a, b) FROM STDIN with (format csv)',
    "it's.csv",
  ],
  [String.raw`\copy (select a from t) to /dev/null`, 'COPY (select a from t) TO STDOUT', undefined],
])('%s is sent as psql would send it', (command, sql, copyFile) => {
  const [statement] = parse(`-- @measure\n${command}`).measure;
  expect([sqlOf(statement, {}), statement.copyFile]).toEqual([sql, copyFile]);
});

test('refuses text that is not UTF-8 rather than guess', async () => {
  const file = `${makeFolder({ 'job.sql': Buffer.from("-- @measure\nSELECT 'é';", 'latin1') })}/job.sql`;
  await expect(loadWorkloadFile(file)).rejects.toThrow(/Save it as UTF-8/);
});

test('whatever is quoted stays in its statement', () => {
  const body = fc
    .array(fc.constantFrom(';', '\n-- @check\n', '/*', '(', '"', '\\', ':rows', '$$', 'é', "'"))
    .map((parts) => parts.join(''));
  const literal = fc.oneof(
    body.map((text) => `'${text.replaceAll("'", "''")}'`),
    body.map((text) => `$q$ ${text} $q$`),
  );
  const statements = fc.array(
    literal.map((text) => `SELECT ${text}`),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(statements, (list) => void expect(measured(list.join(';\n'))).toEqual(list)),
    { seed: 1 },
  );
});

test('any text is either read or refused with a line number', () => {
  const pieces = fc.constantFrom(
    '-- @measure\n',
    '-- @setup\n',
    '-- @set ',
    '-- @shell\n',
    '\\timing\n',
    'BEGIN;',
    'COMMIT;',
    'SELECT 1;',
    '-- @pgbench ',
    'COPY t FROM STDIN;',
    '\\.',
    '\n',
    "'",
    '$',
    '/*',
    '*/',
    ';',
    ')',
    '😀',
    '\r',
  );
  const property = fc.property(fc.array(fc.oneof(pieces, fc.string())), (parts) => {
    try {
      const { measure, timed } = parse(parts.join(''));
      return measure.length > 0 || ['pgbench', 'shell'].includes(timed.kind);
    } catch (error) {
      return error instanceof InputError && /^job\.sql:\d+: /.test(error.message);
    }
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

test('every built-in workload has a name of its own, a title and functions that it reaches', async () => {
  const { workloads } = await loadCatalogue();
  expect(new Set(workloads.map(({ name }) => name)).size).toBe(workloads.length);
  expect(
    workloads.filter((each) => each.title === each.name || (isPlain(each) && !each.reaches.length)),
  ).toEqual([]);
  // The rows that a read returns are its check.
  const unchecked = workloads.filter(
    ({ kind, check, proof, measure }) =>
      kind === 'io' && !(proof.length && (check.length || measure.every(seemsReadOnly))),
  );
  expect(unchecked.map(({ name }) => name)).toEqual([]);
});

test("a checkout's workload keeps its name when a built-in one has it too", async () => {
  const repo = initRepository(makeFolder(), { 'upsert.sql': workloadTemplate('mine') });
  expect(await chooseWorkload(await loadCatalogue(repo), 'upsert')).toMatchObject({
    path: `${repo}/upsert.sql`,
  });
});

test("the checkout's workloads are found, and a broken one is reported", async () => {
  const repo = initRepository(makeFolder(), {
    'bench/mine.sql': workloadTemplate('my_scan'),
    'broken.sql': "-- @measure\n'",
    'plain.sql': 'SELECT 1;',
  });
  const catalogue = await loadCatalogue(repo);
  expect((await chooseWorkload(catalogue, 'mine')).reaches).toEqual(['my_scan']);
  await expect(chooseWorkload(catalogue, 'broken')).rejects.toThrow(/broken.sql:2/);
  await expect(chooseWorkload(catalogue, 'plain')).rejects.toThrow(
    /no workload "plain".*patchbench workloads/,
  );
});
