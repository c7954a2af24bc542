import { execa } from 'execa';
import { expect, test } from 'vitest';
import { percentile } from '../../src/model/collections';
import { storeRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { patchbenchIn } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { CLI, POSTGRES } from '../support/places';
import { withSampleCount } from '../support/runs';
import { figure } from './figures';
import { holdDisk } from './held-disk';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());

test('the FUSE disk at 2 ms, by fio', async () => {
  await using disk = await holdDisk(cli);
  async function fio(depth) {
    const options = `--name=probe --size=64M --rw=randread --bs=8k --ioengine=io_uring --direct=1 --runtime=3 --time_based --output-format=json --iodepth=${depth}`;
    return JSON.parse((await execa('fio', [...options.split(' '), `--directory=${disk.folder}`])).stdout)
      .jobs[0].read;
  }
  figure('latency at depth 1', (await fio(1)).lat_ns.mean / 1e6, 'ms', { least: 2, most: 2.4 });
  figure('share of the ideal 8,000 IOPS at depth 16', (await fio(16)).iops / 80, '%', { least: 80 });
});

test("elapsed time against psql's, and reads against the kernel's count", async () => {
  // psql runs on the same server, right after each sample. It first evicts what the sample left cached.
  for (const [name, sql, delay] of [
    ['pgstatindex', "SELECT * FROM pgstatindex('t_pkey')", '2'],
    ['pg_sleep', 'SELECT pg_sleep(0.02)', '0'],
  ]) {
    await using disk = await holdDisk(cli);
    const folder = makeFolder();
    await execa('chmod', ['777', folder]);
    const psql =
      `psql -X -h '' || current_setting('unix_socket_directories') || '' -U postgres bench`.replaceAll(
        "''",
        '$q$',
      );
    const workload = `-- @setup
CREATE EXTENSION pgstattuple;
CREATE EXTENSION pg_buffercache;
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t SELECT generate_series(1, :rows);
VACUUM (FREEZE, ANALYZE) t;
-- @measure
${sql};
-- @check
SELECT FROM pg_buffercache_evict_relation('t_pkey');
DO $do$ BEGIN EXECUTE format('COPY (SELECT) TO PROGRAM %L', $q$${psql} -c '\\timing on' -c "${sql}" >>${folder}/timing$q$); END $do$;`;
    const file = `${makeFolder({ 'job.sql': workload })}/job.sql`;
    const { samples } = await cli.json(
      ['run', '--noise', '--workload', file, '--io-delay', delay, '--reps', '3', '--no-sandbox'],
      { env: { WORKROOT: disk.folder } },
    );
    const theirsMs = percentile(
      (await execa('cat', [`${folder}/timing`])).stdout.match(/(?<=^Time: )[\d.]+/gm).map(Number),
      0.5,
    );
    const oursMs = percentile(
      samples.map(({ elapsedMs }) => elapsedMs),
      0.5,
    );
    figure(
      `${name}, ours ${oursMs.toFixed(2)} ms and psql's ${theirsMs} ms, apart`,
      Math.abs(oursMs - theirsMs),
      'ms',
      { most: Math.max(1, Math.floor(theirsMs * 0.02)) },
    );
    console.log(
      `reads: ours ${samples.map(({ reads }) => reads)}, the device's ${samples.map(({ deviceReads }) => deviceReads)}`,
    );
    expect(samples.map(({ deviceReads }) => deviceReads)).toEqual(samples.map(({ reads }) => reads));
  }
});

test("the engine's memory", async () => {
  // The engine's own peak: time(1) would report the largest of its children.
  const hook = `${makeFolder({ 'peak.cjs': "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS));" })}/peak.cjs`;
  async function peakMb(...args) {
    const { stderr } = await execa(process.execPath, ['--require', hook, CLI, ...args, '--format', 'json'], {
      cwd: POSTGRES,
      env: cli.env,
    });
    return Number(/peak (\d+)$/.exec(stderr)[1]) / 1024;
  }
  const file = `${makeFolder({ 'rows.sql': "-- @kind cpu\n-- @measure\nSELECT g, repeat('x', 100) FROM generate_series(1, :rows) g;" })}/rows.sql`;
  figure(
    'with a million-row result',
    await peakMb('run', '--noise', '--workload', file, '--reps', '2'),
    'MB',
    { most: 200 },
  );

  await storeRun(findHome(cli.home), { ...withSampleCount(await cli.json(['show']), 5000), id: 'many' });
  figure('adding to a run of 5,000 samples', await peakMb('resume', 'many', '--add-pairs', '1'), 'MB', {
    most: 200,
  });
});

test('twenty runs of the base against itself, on a delayed disk', async () => {
  const verdicts = [];
  while (verdicts.length < 20) {
    const { comparisons } = await cli.json([
      'run',
      '--noise',
      '--workload',
      'pgstatindex',
      '--size',
      'small',
      '--time-limit',
      '8',
    ]);
    verdicts.push(comparisons[0].verdict);
  }
  console.log(`verdicts: ${verdicts.join(' ')}`);
  figure(
    'called faster or slower',
    verdicts.filter((verdict) => verdict === 'faster' || verdict === 'slower').length,
    'of 20',
    { most: 1 },
  );
});
