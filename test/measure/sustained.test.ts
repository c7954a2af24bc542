import { expect, test } from 'vitest';
import { throughputOn } from '../../src/measure/drivers/pgbench-log';
import { sustainFor } from '../../src/measure/sustained/scaling';
import { newTape } from '../../src/measure/sustained/tape';
import { addPages, UNREAD } from '../../src/measure/sustained/wal-reader';
import { pickLoads } from '../../src/search/loads';
import { loadCatalogue } from '../../src/workload/catalogue';

const PACE = { tps: 10_000, walBytes: 400, turnover: 1e-6 };

test('thresholds are scaled for five cycles, never past a default or a limit, and never over the user', () => {
  expect(sustainFor(PACE, 60, 4, { max_wal_size: '4GB' })).toEqual({
    pace: PACE,
    seconds: 60,
    transactions: 150_000,
    settings: {
      autovacuum: 'on',
      autovacuum_naptime: '3s',
      autovacuum_vacuum_scale_factor: '0.12',
      autovacuum_vacuum_insert_scale_factor: '0.12',
      autovacuum_vacuum_cost_delay: '0',
      vacuum_freeze_min_age: '120000',
      vacuum_freeze_table_age: '360000',
      checkpoint_timeout: '30s',
    },
  });
  expect(sustainFor(PACE, 60, 1, {}).settings.max_wal_size).toBe('87MB');
  expect(sustainFor(PACE, 1, 1, {}).settings).toMatchObject({
    autovacuum_naptime: '1s',
    max_wal_size: '32MB',
  });
  expect(sustainFor(PACE, 86_400, 1, {}).settings).toEqual({ autovacuum: 'on' });
  expect(sustainFor({ ...PACE, turnover: 0 }, 60, 1, {}).settings).toEqual({ autovacuum: 'on' });
});

test("pgbench's progress is read across the pieces that it comes in", () => {
  const tape = newTape();
  const read = throughputOn(tape);
  for (const piece of [
    'NOTICE:  x\nprogress: 1.0 s, 90',
    '0.5 tps, lat 1 ms\nprogress: 3.1 s, 7.0 tps',
    ', lat\n',
  ])
    read(piece);
  expect(tape.columns).toEqual({ tps: [900.5, null, 7] });
});

test('WAL is added up by type, with records and headers that go on in the next page, and pages of another life', () => {
  const [PAGE, START] = [128, 2 ** 33];
  const pages = new DataView(new ArrayBuffer(4 * PAGE));
  const page = (number, carried, address = START + number * PAGE) => {
    pages.setUint16(number * PAGE, 0xd118, true);
    pages.setUint16(number * PAGE + 2, carried ? 1 : 0, true);
    pages.setBigUint64(number * PAGE + 8, BigInt(address), true);
    pages.setUint32(number * PAGE + 16, carried, true);
  };
  const record = (at, bytes, rmid, info, gap = 0) => {
    pages.setUint32(at, bytes, true);
    pages.setUint8(at + 16 + gap, info);
    pages.setUint8(at + 17 + gap, rmid);
  };
  page(0, 0);
  record(24, 90, 10, 0x01);
  // Only its first eight bytes fit.
  record(120, 50, 11, 0x20, 24);
  page(1, 42);
  record(PAGE + 24 + 48, 160, 10, 0x02);
  page(2, 104);
  page(3, 0, START + 2 ** 24);
  const totals = new Map();
  addPages(totals, pages, START, PAGE);
  expect(Object.fromEntries(totals)).toEqual({
    [10 * 256]: { bytes: 250, position: START + 24 },
    [11 * 256 + 0x20]: { bytes: 50, position: START + 120 },
    [UNREAD]: { bytes: PAGE, position: START },
  });
});

const loads = (await loadCatalogue()).workloads.filter(({ durationSeconds }) => durationSeconds);
const load = (name) => loads.find((each) => each.name === `load_${name}`);
const lead = (name, metric, size) => ({ load: load(name), metric, size });
const picked = (leads, how = {}, cores = 2) =>
  pickLoads(leads, [load('point_reads'), load('queue')], how, cores).map(
    ({ name, clients = [1], durationSeconds }) => `${name} ${clients} ${durationSeconds}`,
  );

test('a review takes the two loads that moved most, losses first, and none where nothing moved', () => {
  const leads = [
    lead('queue', 'size', -2),
    lead('hot_updates', 'wal', 0.2),
    lead('old_snapshot', 'size', 0.5),
  ];
  expect(picked(leads)).toEqual(['load_old_snapshot 1 5', 'load_hot_updates 1 5']);
  expect(picked([])).toEqual([]);
  expect(picked([], { needsOne: true })).toEqual(['load_point_reads 1 5']);
});

test('a patch to locks, or one that only takes more of them, gets a curve of clients up to four times the cores', () => {
  expect(picked([], { isContending: true })).toEqual(['load_point_reads 1,2,8 2']);
  expect(picked([lead('queue', 'locks', 1)], {}, 64)).toEqual(['load_queue 1,16,64,256 2']);
  expect(picked([lead('queue', 'locks', 1), lead('hot_updates', 'size', 0.3)])).toEqual([
    'load_hot_updates 1 5',
  ]);
});
