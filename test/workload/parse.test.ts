import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../src/model/errors';
import { chooseWorkload, loadCatalogue, loadWorkloadFile } from '../../src/workload/catalogue';
import { parseWorkload, sqlOf } from '../../src/workload/parse';
import { workloadTemplate } from '../../src/workload/template';
import { temporaryFolders } from '../support/folders';
import { initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const parse = (text) => parseWorkload({ name: 'job', text });
const measured = (sql) => parse(`-- @measure\n${sql}`).measure.map((statement) => sqlOf(statement, 42));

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
  expect(workload.setup).toBe(`\n\n\n\n${CLEAN.split('\n').slice(4, 7).join('\n')}`);
  expect(workload.measure.map((statement) => sqlOf(statement, 7))).toEqual(["SELECT f(), 'ü', 7"]);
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

test('keeps the data of a COPY apart', () => {
  const { measure } = parse("-- @measure\nCOPY t FROM stdin;\nit's\n;\n\\.\nSELECT 1;");
  expect(measure).toMatchObject([{ copyData: "it's\n;\n" }, { line: 6 }]);
});

test.each([
  ['SELECT 1;', /^job.sql:1: .*no section/],
  ['-- @setup\nSELECT 1;', /nothing to time/],
  ['-- @setup\n\n-- @mesure\nSELECT 1;', /^job.sql:3: @mesure is not a marker/],
  ['-- @measure\nSELECT 1;\n-- @measure\nSELECT 2;', /^job.sql:3: a second @measure/],
  ["-- @measure\nSELECT 1;\nSELECT 'open;\n", /^job.sql:3: this ' quote is never closed/],
  ['-- @measure\nDO $x$ BEGIN END $y$;', /^job.sql:2: this \$x\$ quote/],
  ['-- @measure\n\\timing\nSELECT 1;', /^job.sql:2: .*backslash/],
  ['-- @repeat many\n-- @measure\nSELECT 1;', /^job.sql:1: @repeat takes a whole number/],
  ['-- @set io_method=sync\n-- @measure\nSELECT 1;', /^job.sql:1: .*--io-method/],
  ['-- @pgbench transactions=5', /^job.sql:1: .*builtin=NAME or a script/],
])('refuses %j', (text, message) => {
  expect(() => parse(text)).toThrow(message);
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
      const { measure, pgbench } = parse(parts.join(''));
      return measure.length > 0 || pgbench !== undefined;
    } catch (error) {
      return error instanceof InputError && /^job\.sql:\d+: /.test(error.message);
    }
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

test('every built-in workload has a title, functions it reaches and a check', async () => {
  const { workloads } = await loadCatalogue();
  expect(workloads.length).toBe(25);
  expect(
    workloads.filter(({ name, title, reaches, check }) => title === name || !reaches.length || !check.length),
  ).toEqual([]);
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
  await expect(chooseWorkload(catalogue, 'plain')).rejects.toThrow(/no workload "plain".*pgstatindex/);
});
