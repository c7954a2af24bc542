import { readPlan } from '../../src/analysis/plan-lines';

export const HASHED = readPlan([
  'Aggregate  (cost=90.00..90.01 rows=1 width=8) (actual rows=1.00 loops=1)',
  '  ->  Hash Join  (cost=20.00..80.00 rows=400 width=0) (actual rows=800.00 loops=1)',
  '        Hash Cond: (o.customer = c.id)',
  '        ->  Seq Scan on orders o  (cost=0.00..50.00 rows=3000 width=4) (actual rows=3000.00 loops=1)',
  '        ->  Hash  (cost=15.00..15.00 rows=40 width=4) (actual rows=40.00 loops=1)',
  '              ->  Seq Scan on customers c  (cost=0.00..15.00 rows=40 width=4) (actual rows=40.00 loops=1)',
]);

export const NESTED = readPlan([
  'Aggregate  (cost=70.00..70.01 rows=1 width=8) (actual rows=1.00 loops=1)',
  '  ->  Nested Loop  (cost=0.00..69.00 rows=10 width=0) (actual rows=800.00 loops=1)',
  '        Join Filter: (o.customer = c.id)',
  '        ->  Seq Scan on customers c  (cost=0.00..15.00 rows=1 width=4) (actual rows=40.00 loops=1)',
  '        ->  Seq Scan on orders o  (cost=0.00..50.00 rows=3000 width=4) (actual rows=3000.00 loops=40)',
]);

/** `timed` is the ratio that the clock gave. */
export function makeChange(number, ratio, { timed, ...overrides } = {}) {
  const work = 1e5 * (1 + (number % 7) ** 3);
  return {
    name: `query ${number}`,
    sql: `SELECT count(*) FROM orders o JOIN customers c ON o.customer = c.id WHERE c.score < ${number};`,
    kind: 'hash join became nested loop',
    base: { plan: HASHED, work, ms: timed && 2 },
    patch: { plan: NESTED, work: work * ratio, ms: timed && 2 * timed },
    ...overrides,
  };
}

export function makeComparison(changes, overrides = {}) {
  const count = (fits) => changes.filter(({ base, patch }) => fits(patch.work / base.work)).length;
  return {
    type: 'plans',
    side: 'patch',
    queries: 1000,
    changed: changes.length,
    worse: count((ratio) => ratio >= 1.25),
    better: count((ratio) => ratio <= 0.8),
    estimates: { better: 0, worse: changes.length },
    reaching: 300,
    suspects: 0,
    changes,
    leads: [],
    seconds: 40,
    isDone: true,
    ...overrides,
  };
}
