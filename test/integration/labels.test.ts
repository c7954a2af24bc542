/** What is measured is what the report says was measured. */
import { randomInt } from 'node:crypto';
import { readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import { afterEach, expect, test } from 'vitest';
import { expectNothingLeft, patchbenchIn } from '../support/cli';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);

function run(workloads, options = ['--noise'], more = {}) {
  const folder = makeFolder(
    Object.fromEntries(Object.entries(workloads).map(([name, text]) => [`${name}.sql`, text])),
  );
  const list = Object.keys(workloads).map((name) => `${folder}/${name}.sql`);
  return cli.json(
    [
      'run',
      '--workload',
      list.join(),
      '--disk',
      'local',
      '--no-reach',
      '--reps',
      '1',
      '--size',
      '1000',
      ...options,
    ],
    more,
  );
}
const failuresOf = ({ failures }) =>
  Object.fromEntries(failures.map(({ workload, message }) => [workload, message]));
const NUMBERS = 'CREATE TABLE t AS SELECT g AS n FROM generate_series(1, :rows) g;\nVACUUM ANALYZE t;';

test("a setting that overrides a side's is an error, however it was made", async () => {
  const workloads = {
    database: "-- @setup\nALTER DATABASE bench SET work_mem = '9MB';\n-- @measure\nSELECT 1;",
    role: "-- @setup\nALTER ROLE postgres SET work_mem = '9MB';\n-- @pgbench transactions=1\nSELECT 1;",
    session: "-- @before\nSELECT set_config('work_mem', '9MB', false);\n-- @measure\nSELECT 1;",
    same: "-- @setup\nSET work_mem = '1024kB';\n-- @measure\nSELECT 1;",
  };
  expect(failuresOf(await run(workloads, ['--patch-set', 'work_mem=1MB'], { exitCode: 1 }))).toEqual({
    database: expect.stringContaining('ALTER DATABASE makes work_mem 9MB, so the work_mem=1MB'),
    role: expect.stringContaining('ALTER ROLE makes work_mem 9MB'),
    session: expect.stringContaining('SET makes work_mem 9MB'),
  });
});

test("@setup's settings, variables and prepared statements are the measured session's, as in psql", async () => {
  const { samples, facts } = await run({
    job: String.raw`\timing on
\set word 'it''s \\ "so"'
-- @kind cpu
-- @setup
${NUMBERS}
SELECT max(n) AS most FROM t \gset
SET enable_hashagg = off;
SET mine.flag = 'on';
PREPARE groups(int) AS SELECT n FROM t WHERE n <= $1 GROUP BY n;
-- @measure
\o /dev/null
EXECUTE groups(:most) \watch c=5
-- @proof
SELECT :'word' = $$it's \ "so"$$ AS word, current_setting('mine.flag') = 'on' AS flag;`,
  });
  expect(samples[0]).toMatchObject({ planShape: expect.stringMatching(/^Group > Sort/), repeats: 5 });
  expect(facts.find(({ type }) => type === 'server').settings.enable_hashagg).toBe('off');
});

test('a setup that went wrong, or a workload that did not do its job, is not measured', async () => {
  const measure = '\n-- @measure\nSELECT 1;';
  const workloads = {
    shell: `-- @setup\nSELECT 1;\n\\! echo 'TABLE nonesuch; SELECT 1;' | psql\n\\! true${measure}`,
    open: `-- @setup\nBEGIN;\nCREATE TABLE t ();${measure}`,
    size: `-- @setup\n\\set rows 5${measure}`,
    idle: `${measure}\n-- @proof\nSELECT true AS fine, :blocks > 1000 AS "it reads a lot";`,
  };
  expect(failuresOf(await run(workloads, ['--noise'], { exitCode: 1 }))).toEqual({
    shell: expect.stringMatching(
      /shell.sql:3: the shell command ended with status 3[^]*"nonesuch" does not exist/,
    ),
    open: expect.stringContaining('leaves a transaction open'),
    size: expect.stringContaining("sets rows to 5, but the case's size is 1000"),
    idle: expect.stringMatching(/idle.sql:5: .*does not do its job.* not true that it reads a lot/),
  });
});

test('a file that @setup writes is that of the case, in every run', async () => {
  const job = `-- @setup\nCREATE TABLE t (n int);\nCOPY (SELECT generate_series(1, :rows)) TO '/tmp/n';\n-- @measure\nCOPY t FROM '/tmp/n';\n-- @proof\nSELECT count(*) = :rows AS "it loads its size" FROM t;`;
  expect((await run({ job }, ['--noise', '--size', '5000'])).comparisons).toHaveLength(2);
  expect((await run({ job })).comparisons).toHaveLength(1);
});

test('cached data that has been damaged is loaded again', async () => {
  const shelf = `${cli.home}/cache/data`;
  const job = `-- @setup\n${NUMBERS} -- ${randomInt(1e9)}\n-- @measure\nSELECT count(*) FROM t;`;
  const digestOfRun = async () => (await run({ job })).samples[0].resultDigest;
  const digest = await digestOfRun();
  const [entry] = readdirSync(shelf).sort(
    (a, b) => statSync(`${shelf}/${b}`).mtimeMs - statSync(`${shelf}/${a}`).mtimeMs,
  );
  for (const damage of [(file) => truncateSync(file, 8192), rmSync]) {
    damage(`${shelf}/${entry}/cluster/base/16384/16385`);
    expect(await digestOfRun()).toBe(digest);
  }
});

test('EXPLAIN ANALYZE is timed as its statement, with its plan and without its rows', async () => {
  const job = `-- @kind cpu\n-- @repeat 2\n-- @setup\n${NUMBERS}\nCREATE INDEX ON t (n);\n-- @measure\nEXPLAIN (ANALYZE) SELECT sum(n) FROM t WHERE n > 5;`;
  const [{ findings }] = (await run({ job }, ['--patch-set', 'enable_seqscan=off', '--reps', '2']))
    .comparisons;
  expect(findings.map(({ code }) => code).filter((code) => /^(plans|results)/.test(code))).toEqual([
    'plans-differ',
  ]);
});

test("the server's random() gives each of pgbench's clients its own numbers, the same in every sample", async () => {
  const job =
    '-- @kind cpu\n-- @setup\nCREATE TABLE t (n float8);\n-- @pgbench transactions=9 protocol=prepared\nINSERT INTO t VALUES (random());\n-- @check\nTABLE t;\n-- @proof\nSELECT count(DISTINCT n) = 18 AS "all differ" FROM t;';
  const { samples } = await run({ job }, ['--noise', '--clients', '2']);
  expect(samples[1].checkDigest).toBe(samples[0].checkDigest);
  expect(samples[0].reads).toBe(0);
});

test('a warm statement finds its session warm, however long it takes', async () => {
  const setup = '-- @kind cpu\n-- @setup\nCREATE TABLE t AS SELECT 1 AS n;\nVACUUM t;\n-- @measure\n';
  const { samples } = await run({
    long: `${setup}SELECT pg_sleep(0.7), n FROM t;`,
    writes: `${setup}UPDATE t SET n = n + 1;`,
  });
  expect(samples[0]).toMatchObject({ repeats: 1, warmUp: 'executed', hits: 1 });
  expect(samples[2].warmUp).toBe('planned');
  expect(samples[2].hits).toBeLessThan(10);
});

test('data in memory is not passed off as cold', async () => {
  const job = `-- @setup\n${NUMBERS}\n-- @measure\nTABLE t;`;
  const [{ findings }] = (
    await run({ job }, ['--noise', '--buffered'], { env: { WORKROOT: makeFolder({}, '/dev/shm') } })
  ).comparisons;
  expect(findings.find(({ code }) => code === 'cache-not-cold').message).toContain('in memory');
});

test('a SELECT that does its work only once is timed at its first call, and a read is still settled', async () => {
  const { samples } = await run({
    job: String.raw`create table t (tags int[]);
create index i on t using gin (tags);
insert into t select array[g] from generate_series(1, 1000) g;
create function clean(int) returns bigint language sql as $$ select gin_clean_pending_list('i') $$;
create function first(int[]) returns int language plpgsql as 'begin return $1[1]; end';
\timing on
select sum(first(tags)) from t;
select clean(max(tags[1])) from t;`,
  });
  const usesOf = (caseId) => samples.filter((each) => each.caseId === caseId);
  const [read, once] = [...new Set(samples.map(({ caseId }) => caseId))].map(usesOf);
  expect(once.map(({ warmUp, repeats, walRecords }) => [warmUp, repeats, walRecords > 1])).toEqual(
    Array(2).fill(['planned', 1, true]),
  );
  expect(read.map(({ warmUp, walRecords }) => [warmUp, walRecords])).toEqual(Array(2).fill(['executed', 0]));
});
