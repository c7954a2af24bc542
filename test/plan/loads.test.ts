import { expect, test } from 'vitest';
import { planSummary } from '../../src/plan/estimate';
import { countLoads, requireRoomForLoads } from '../../src/plan/loads';
import { findHome } from '../../src/system/paths';
import { temporaryFolders } from '../support/folders';
import { makeCase, makeRun, makeSide } from '../support/runs';

const home = findHome(temporaryFolders()());
const ESTIMATE = { leastSeconds: 10, mostSeconds: 60 };

function planOf(values, limit = ':n', sides = undefined) {
  const text = `-- @vary n=1,2\n-- @setup\nCREATE TABLE t AS SELECT generate_series(1, ${limit});\n-- @measure\nSELECT :n FROM t;`;
  const cases = Array.from({ length: values }, (_, n) =>
    makeCase({ id: `c${n}`, variables: { n: String(n) } }),
  );
  const { plan } = makeRun({ sides, pairs: () => [] });
  return { ...plan, cases, workloads: [{ name: 'job', title: '', text }] };
}

test('a value is a load only if the set-up uses it, and is one for each side with its own data', () => {
  const ownData = [makeSide('patch', { ownData: 'its catalog differs' })];
  expect([planOf(5), planOf(5, '10'), planOf(5, ':n', ownData)].map(countLoads)).toEqual([5, 1, 10]);
  expect(planSummary(planOf(5), ESTIMATE)).toContain('5 clusters, of at least 220 MB');
});

test('loads that cannot fit the cap or the disk are refused, and a small cap refuses no ordinary run', async () => {
  await expect(requireRoomForLoads(planOf(2000), home, 20 * 2 ** 30)).rejects.toThrow(
    /2000 clusters.* at least 85.9 GB, and the cache is capped at 20 GB.* raise PATCHBENCH_CACHE_GB/,
  );
  const many = Array.from({ length: 10_000 }, (_, n) => makeSide(`s${n}`, { ownData: 'asked for' }));
  await expect(requireRoomForLoads(planOf(2000, ':n', many), home, Infinity)).rejects.toThrow('has room for');
  await expect(requireRoomForLoads(planOf(2000, '10'), home, 0)).resolves.toBeUndefined();
});

test("a bisection's plan has its steps and their time", () => {
  const commits = Array.from({ length: 65 }, () => ({ commit: 'a'.repeat(40), subject: '' }));
  expect(planSummary({ ...planOf(1), commits }, ESTIMATE)).toMatch(/64 commits.* 7 more comparisons.* 80 s/);
});
