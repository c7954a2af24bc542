/** What would otherwise wait, or fill the memory, without end. */
import { symlinkSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { takeMachine } from '../../src/machine/lock';
import { findHome } from '../../src/system/paths';
import { expectNothingLeft, patchbenchIn } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { CLI } from '../support/places';

const makeFolder = temporaryFolders();

test('a cache is held against another network namespace, whose waiter goes on when it is let go', async () => {
  const [first, second] = [makeFolder(), makeFolder()];
  const { signal } = new AbortController();
  await using held = await takeMachine('the first', findHome(first), signal, () => undefined);
  symlinkSync(`${first}/cache`, `${second}/cache`);
  const apart = (...args) =>
    execa('unshare', ['--net', process.execPath, CLI, ...args], {
      env: { PATCHBENCH_HOME: second },
      reject: false,
    });
  expect((await apart('clean')).stderr).toContain('A run is using the machine');
  await held[Symbol.asyncDispose]();

  const holder = execa('flock', [`${first}/cache/patchbench.lock`, 'sh', '-c', 'echo; cat']);
  await new Promise((resolve) => holder.stdout.once('data', resolve));
  const stop = new AbortController();
  await expect(
    takeMachine('one that gives up', findHome(second), stop.signal, () => stop.abort()),
  ).rejects.toThrow('aborted');
  const said = [];
  await using _next = await takeMachine('the second', findHome(second), signal, ({ message }) => {
    said.push(message);
    if (message.endsWith('cache')) holder.stdin.end();
  });
  expect(said.at(-1)).toMatch(/^Waiting for the first of .*, which holds the cache$/);
});

test("a wait for an idle session's lock and a long @metric fail at once, and a load is counted", async () => {
  const HOLD = '-- @background\nBEGIN; LOCK t;';
  const LOOP = '-- @background loop sessions=2\nUPDATE t SET n = n + 1;';
  const NAP = '-- @measure\nSELECT pg_sleep(0.1);';
  const bodies = {
    measured: `${HOLD}\n-- @measure\nSELECT 1;\nSELECT sum(n) FROM t;`,
    own: `-- @background sessions=2\nBEGIN;\nLOCK t;\n${NAP}`,
    looping: `${HOLD}\n${LOOP}\n${NAP}`,
    stalled: `-- @background loop\nSELECT pg_sleep(1000);\n${NAP}`,
    rows: `${NAP}\n-- @metric m lower\nSELECT generate_series(1, 5000000000);`,
    loaded: `-- @background loop\nSELECT pg_sleep(0.01);\n${NAP}`,
  };
  const head = '-- @kind cpu\n-- @setup\nCREATE TABLE t AS SELECT 1 AS n;\n';
  const files = Object.fromEntries(
    Object.entries(bodies).map(([name, body]) => [`${name}.sql`, head + body]),
  );
  const folder = makeFolder(files);
  const workloads = Object.keys(files).map((name) => `${folder}/${name}`);
  const { failures, comparisons } = await patchbenchIn(makeFolder()).json(
    [
      'run',
      '--noise',
      ...QUICK,
      '--reps',
      '1',
      '--sampling',
      'fresh',
      '--timeout',
      '30',
      '--workload',
      workloads.join(),
    ],
    { exitCode: 1 },
  );
  expect(Object.fromEntries(failures.map(({ workload, message }) => [workload, message]))).toEqual({
    measured: expect.stringMatching(/measured.sql:8: this waits for a lock .* @background at line 4 /),
    own: expect.stringMatching(/own.sql:6: this waits for a lock .* @background at line 4 /),
    looping: expect.stringMatching(/looping.sql:6: this waits for a lock .* @background at line 4 /),
    stalled: expect.stringMatching(/stalled.sql:4: this loop finished no transaction/),
    rows: expect.stringMatching(/rows.sql:7: the metric m must be one number.* more than one row/),
  });
  const { base, patch } = comparisons.find(({ workload }) => workload === 'loaded');
  for (const { loadTps } of [base, patch]) expect(loadTps).toSatisfy((tps) => tps > 0 && tps <= 110);
  await expectNothingLeft();
});
