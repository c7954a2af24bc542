import { expect, onTestFinished, test } from 'vitest';
import { chooseWorkload, loadWorkloadFile } from '../../src/workload/catalogue';
import { lex } from '../../src/workload/lexer';
import { parseWorkload } from '../../src/workload/parse';
import { sqlOf } from '../../src/workload/statements';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();
const parse = (text) => parseWorkload({ name: 'job', text });
const wordsOf = (pieces) =>
  pieces.map((piece) => (piece.parts ? sqlOf(piece, {}) : piece.text).split(/\s/)[0]).join(' ');
/** For each query, the first words of its set-up and of its @before, and its SQL. */
const readingOf = ({ queries }) =>
  queries.map(({ setup, before, measure }) =>
    [
      wordsOf(lex(setup.script, 'setup')),
      wordsOf(before),
      measure.map((each) => sqlOf(each, {})).join('; '),
    ].join(' | '),
  );
const DATA = 'create table t (n int);\ninsert into t values (1);\n';

test.each([
  ['one statement', 'vacuum;', [' |  | vacuum']],
  [
    'a query after its data, repeated',
    `${DATA}table t;\n-- again\ntable t;\ndrop table t;`,
    ['create insert |  | table t'],
  ],
  [
    'all on one line',
    'create table t (n int); table t; analyze t; select 2 from t;',
    ['create |  | table t', 'create analyze |  | select 2 from t'],
  ],
  ['\\timing at the top', `\\timing\n${DATA}\\dt+\ntable t;`, ['create insert |  | table t']],
  [
    '\\timing part-way',
    `${DATA}\\timing on\ncreate index on t (n);\nanalyze t;\ntable t;\n\\timing off\nselect 1;`,
    ['create insert |  | create index on t (n)', 'create insert create analyze |  | table t'],
  ],
  [
    'EXPLAIN ANALYZE under two settings',
    `${DATA}select count(*) from t;\nexplain analyze table t;\nset jit = off;\nexplain (analyze) table t;\nexplain table t;`,
    ['create insert |  | explain analyze table t', 'create insert | set | explain (analyze) table t'],
  ],
  [
    'a DROP of what is not there yet',
    `drop table t;\n${DATA}drop table t;\n${DATA}table t;`,
    ['create insert drop create insert |  | table t'],
  ],
  [
    'a write that is rolled back',
    `${DATA}begin;\nexplain analyze delete from t;\nrollback;\nexplain analyze table t;`,
    [
      'create insert |  | begin; explain analyze delete from t; rollback',
      'create insert |  | explain analyze table t',
    ],
  ],
  ['a transaction around it all', `begin;\n${DATA}table t;\nrollback;`, ['create insert |  | table t']],
  [
    'a temporary table',
    `create extension cube;\n${DATA.replace('table', 'temp table')}table t;`,
    ['create | create insert | table t'],
  ],
  [
    'a DO that loads, and \\gexec',
    "do $$ begin end $$;\nselect 'analyze' \\gexec\nselect pg_prewarm('t');\ntable t;",
    ['do select \\gexec select |  | table t'],
  ],
  [
    'a pasted session',
    `${DATA}postgres=# set jit = off;\nSET\npostgres=# select 'a;\npostgres'# b' from\nt;\n it's\n---\n(1 row)\n\nTime: 1.5 ms\n`,
    ["create insert | set | select 'a;\nb' from\nt"],
  ],
  ['a plan at the end', `${DATA}# explain\ntable t;\n QUERY PLAN`, ['create insert |  | explain\ntable t']],
  ['a DO that loops', `${DATA}do $$ begin end $$;`, ['create insert |  | do $$ begin end $$']],
  [
    'data in the script',
    'create table t (n int);\ncopy t from stdin;\n1\n\\.\n\\timing\n\\copy t from stdin\n2\n\\.\n',
    ['create copy |  | COPY t FROM STDIN'],
  ],
  ['one marker', `${DATA}-- @measure\nvacuum t;\ndrop table t;`, ['create insert |  | vacuum t']],
  [
    'a file that it writes and includes',
    "\\t\n\\o gen.sql\nselect 'analyze;';\n\\o\n\\i gen.sql\ntable t;",
    ['\\t \\o select \\o \\i |  | table t'],
  ],
  ...[
    "brin_summarize_new_values('i')",
    'public.fill(10)',
    'count(fill(g)) from generate_series(1, 9) g',
    'pg_size_pretty(fill(n)) from t',
  ].map((call) => [
    `a SELECT of ${call} as set-up`,
    `${DATA}select ${call};\nselect count(*) from t;\nexplain analyze table t;`,
    ['create insert select |  | explain analyze table t'],
  ]),
  [
    "the script's own functions, by what their bodies do",
    `${DATA}create function a(int) returns void as 'insert into t values (1)' language sql;
     create function b(int) returns void as 'select a(1)' language sql;
     create function c(int) returns int as 'select 1' language sql;
     select count(b(n)) from t; select sum(c(n)) from t;`,
    ['create insert create create create select |  | select sum(c(n)) from t'],
  ],
  [
    'SELECT INTO, and a WITH that inserts',
    'with s as (select 1) select * into t from s;\nwith s as (select 1) insert into t table s;\ntable t;',
    ['with with |  | table t'],
  ],
  [
    'a prepared write',
    `${DATA}prepare p as delete from t;\nexecute p;\nexplain analyze table t;`,
    ['create insert prepare execute |  | explain analyze table t'],
  ],
  [
    'syntax that the grammar does not know',
    `${DATA}repack t;\nexplain (analyze) select n from t qualify n > 1;`,
    ['create insert repack |  | explain (analyze) select n from t qualify n > 1'],
  ],
  [
    'an index for the length of a transaction',
    `${DATA}begin;\ncreate index on t (n);\nexplain analyze delete from t;\nrollback;`,
    ['create insert create |  | explain analyze delete from t'],
  ],
  [
    'a DROP of an index that the server named',
    `${DATA}create index on t (n);\ndrop index t_n_idx;\ntable t;`,
    ['create insert create drop |  | table t'],
  ],
  ...['analyze t', 'truncate t', 'drop table t', 'create table u ()', 'create index on t (n)'].map((sql) => [
    `${sql} under \\timing, and a look at the catalog`,
    `${DATA}\\timing on\ncheckpoint;\n${sql};\nselect relpages from pg_class where relname = 't';`,
    [`create insert checkpoint |  | ${sql}`],
  ]),
  [
    '\\timing turned off for a check',
    '\\timing on\ncreate table t as select 1;\n\\timing off\ntable t;',
    [' |  | create table t as select 1'],
  ],
  [
    'statements pasted at one prompt',
    `db=# ${DATA}  repack t;\nVACUUM\n  t;\nCREATE TABLE\nINSERT 0 1\nREPACK\nVACUUM\ndb=# table t;\n n\n---\n drop table t;\n(1 row)\n`,
    ['create insert repack VACUUM |  | table t'],
  ],
  [
    'the times that psql showed',
    '=# create table t (n int);\nCREATE TABLE\n=# create index on t (n);\nCREATE INDEX\nTime: 2.5 ms\n=# table t;\n n\n---\n(0 rows)\n',
    ['create |  | create index on t (n)'],
  ],
  [
    'times without prompts',
    `${DATA}update t set n = 2;\nUPDATE 1\nTime: 2,5 ms\ntable t;`,
    ['create insert |  | update t set n = 2'],
  ],
  ...['[local] me@db', '12:00:01 (4711) db', 'me@host:5432/db ', 'db'].flatMap((name) =>
    ['#', '>'].map((end) => [
      `the prompt ${name}=${end}`,
      `Here's mine:\n$ psql\n${name}=${end} vacuum;\nVACUUM\n${name}=*${end} select f(a => 1), j\n${name}-${end} -> 'k' from t;\n f\n---\n`,
      ["vacuum |  | select f(a => 1), j\n-> 'k' from t"],
    ]),
  ),
  [
    'several commands on a line',
    `\\if :{?n} \\else \\echo 'no \\\\ n' \\set n 1 \\endif\n\\timing on \\\\ table t;`,
    ['\\if \\else \\set \\endif |  | table t'],
  ],
])('reads %s, and the same when it is saved with markers', (_, script, expected) => {
  const workload = parse(script);
  expect(readingOf(workload)).toEqual(expected);
  const saved = parse(workload.reading.marked);
  expect([saved.reading, saved.kind, readingOf(saved)]).toEqual([undefined, 'cpu', expected]);
});

test("it says how it read a script, and keeps the file's line numbers", () => {
  const workload = parse(
    `drop table t;\n\\set rows 50\n\\c test\n\n${DATA}table t;\nset jit = off;\ntable t;\ndrop table t;`,
  );
  expect(workload).toMatchObject({ size: '50', database: 'test' });
  expect(workload.setup.script.split('\n')[5]).toBe('insert into t values (1);');
  expect(workload.reading.summary.split('\n')).toEqual([
    'query_1: line 7, table t;',
    'query_2: line 9, table t;',
    'set-up: 3 statements, each for what is timed below it',
    'left out as repeats or clean-up: line 1, 10',
  ]);
});

test.each([
  [
    `${DATA}create index on t (n);`,
    /^job.sql:3: this could be set-up, or what is to be timed. Put "-- @measure"/,
  ],
  ['create table a ();\ncreate table b ();', /^job.sql:2: nothing shows what is to be timed/],
  ...[
    'update t set n = 2',
    'delete from t',
    'truncate t',
    'create table u as table t',
    'insert into t values (2)',
    'analyze t; insert into t table t',
    'do $$ begin end $$',
  ].map((sql) => [
    `\\timing on\n${DATA}${sql};\nselect count(*) from t;`,
    /^job.sql:4: this could be set-up/,
  ]),
  [`${DATA}\\timing on\ntruncate t;\nselect count(*) from t;`, /^job.sql:4: this could be set-up/],
  [`${DATA}analyze t;\nselect reltuples from pg_class;`, /^job.sql:2: this could be set-up/],
  [
    `${DATA}do $$ begin insert into t select extract(ms from clock_timestamp() - now()); end $$;\nselect min(n) from t;`,
    /^job.sql:3: this reads the clock/,
  ],
  [
    `${DATA}create function f() returns text as 'select timeofday()' language sql;\ninsert into t select f();\ntable t;`,
    /^job.sql:4: this reads the clock/,
  ],
  [`${DATA}select now();\ndelete from t;\nselect now();`, /^job.sql:3: this reads the clock/],
  ['db=#\u00a0vacuum\u00a0t;\nVACUUM\ndb=# table t;', /^job.sql:1: .*no-break space/],
  ["#!/bin/sh\n# don't\necho", /^job.sql:1: this is a shell script.*@shell/],
  ['set -e\n$BIN/psql <<END\n\\timing\nselect 1;\nEND', /^job.sql:1: this is a shell script/],
  ...[
    'db me there',
    '- - - 5433',
    '"host=there"',
    'postgresql://there/db',
    ':to',
    '`cat to`',
    '-reuse-previous=off db',
  ].flatMap((target) => [
    [`\\set to 'host=there'\n\\c ${target}\nselect 1;`, /^job.sql:2: this could connect to another server/],
    [`-- @setup\n\\echo \\connect ${target}\n-- @measure\nselect 1;`, /^job.sql:2: .*another server/],
  ]),
  ['begin;\nselect 1;', /^job.sql:1: this transaction is never ended/],
  [`begin;\nset local jit = off;\n${DATA}table t;\ncommit;`, /^job.sql:1: only part of this transaction/],
  ['select 1;\n\\c other\nselect 2;', /^job.sql:2: .*two databases/],
  ['\\if :x\nselect 1;\n\\else\nselect 2;\n\\endif', /^job.sql:2: .*under an \\if/],
  [Array.from({ length: 51 }, (_, index) => `select ${index};`).join('\n'), /^job.sql:51: more than 50/],
])('refuses %j', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('a \\c is checked in included files, and may name a database and a user', () => {
  const files = { 'a.sql': '\\i b.sql', 'b.sql': '\n\\c db me there' };
  expect(() => parseWorkload({ name: 'job', text: '\\i a.sql\nselect 1;', files })).toThrow(/^b.sql:2: /);
  expect(parse('\\set to db\n\\c :to\n\\c :DBNAME\n\\c db me - -\nselect 1;').database).toBe('db');
});

test('a figure that the script only shows is named, with the way to compare it', () => {
  const { reading } = parse(`${DATA}\\timing\nvacuum t;\nselect pg_size_pretty(pg_table_size('t'));`);
  expect(reading.summary).toMatch(/^not compared: line 5\. .*@metric/m);
});

test('a file is found by its bare name, whatever its suffix', async () => {
  const before = process.cwd();
  onTestFinished(() => process.chdir(before));
  process.chdir(makeFolder({ 'job.pgbench': 'select 1;' }));
  const { timed: pgbench } = await chooseWorkload({ workloads: [], problems: [] }, 'job.pgbench');
  expect(pgbench.scripts[0].text).toBe('select 1;');
});

test('a bare pgbench script gets the tables that it uses', () => {
  const text = '\\set aid random(1, 100000 * :scale)\nSELECT * FROM pgbench_accounts WHERE aid = :aid;\n';
  const { timed: pgbench, setup, reading } = parse(text);
  expect([pgbench.scripts[0].text, setup.script]).toEqual([
    text,
    expect.stringContaining('pgbench --initialize'),
  ]);
  expect(parse(reading.marked).timed.scripts[0].text).toBe(text);
});

test('an included query is timed, and travels with the script', async () => {
  const folder = makeFolder({
    'job.sql': '\\i data.sql\n\\timing\n\\i q.sql\n',
    'data.sql': DATA,
    'q.sql': '\uFEFFtable t\r\n',
  });
  const { name, text, files } = await loadWorkloadFile(`${folder}/job.sql`);
  expect(readingOf(parseWorkload({ name, text, files }))).toEqual(['\\i |  | table t']);
});
