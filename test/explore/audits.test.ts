/** The statements that show what a candidate's count or write hides. */
import { expect, test } from 'vitest';
import { auditsOfQuery, auditsOfWrite, summed } from '../../src/explore/audit/audits';
import { isDefined } from '../../src/explore/defined';
import { dataKeyOf, steps } from '../../src/explore/script';
import { oddCallsOf } from '../../src/explore/seeds/generated';

const script = (sql, ...setup) => ({ variables: {}, setup: steps(...setup), before: [], timed: steps(sql) });
const textsOf = (audits) => audits.map(({ timed }) => timed[0].sql);
const ROW = 'CAST(ROW(t.*) AS text)';

test.each([
  ['SELECT count(*) FROM t WHERE a > 1', 'SELECT * FROM t WHERE a > 1'],
  ['SELECT sum(length(upper(s))), count(a) FROM t', 'SELECT upper(s), a FROM t'],
  ['SELECT * FROM t ORDER BY a LIMIT 3', `SELECT * FROM t ORDER BY a, ${ROW} LIMIT 3`],
  ['SELECT DISTINCT a, b FROM t LIMIT 3', 'SELECT DISTINCT a, b FROM t ORDER BY 1, 2 LIMIT 3'],
  ['SELECT DISTINCT ON (a) b FROM t ORDER BY a', 'SELECT DISTINCT ON (a) b FROM t ORDER BY a, b::text'],
  ['SELECT array_agg(b ORDER BY a) FROM t', 'SELECT array_agg(b ORDER BY a, b::text) FROM t'],
  ['SELECT lag(b) OVER (ORDER BY a) FROM t', `SELECT lag(b) OVER (ORDER BY a, ${ROW}) FROM t`],
  [
    'SELECT sum(b) OVER (ORDER BY a GROUPS 1 PRECEDING) FROM t LIMIT 1',
    expect.stringContaining('OVER (ORDER BY a GROUPS 1 PRECEDING) FROM t ORDER BY'),
  ],
  [
    'SELECT last_value(b) OVER (ORDER BY a RANGE 2 PRECEDING) FROM t',
    expect.stringMatching(/^SELECT count\(\*\) OVER \(ORDER BY a RANGE/),
  ],
  ['SELECT b FROM t ORDER BY a DESC', 'SELECT b, rank() OVER (ORDER BY a DESC) FROM t ORDER BY a DESC'],
])('%s is audited by a query whose rows every correct server gives', (sql, audit) => {
  const audits = auditsOfQuery(script(sql));
  expect(textsOf(audits)).toEqual([audit]);
  expect([audits[0], summed(audits[0])].map((each) => isDefined(each))).toEqual([true, true]);
});

test.each([
  ['SELECT upper(s) FROM t'],
  ['SELECT row_number() OVER (ORDER BY a), row_number() OVER (ORDER BY b) FROM t'],
  ['SELECT any_value(a) FROM t GROUP BY b LIMIT 1'],
  ["SELECT count(*) FROM ts_stat('SELECT v FROM t LIMIT 1') s"],
  ['SELECT count(*) FROM v', 'CREATE VIEW v AS SELECT * FROM t LIMIT 1'],
])('%s has no audit, since it hides nothing or its rows are open to chance', (...texts) => {
  expect(auditsOfQuery(script(...texts))).toEqual([]);
});

test('a write is followed by a look at its table and through its index, on one load', () => {
  const operators = [{ name: '=' }, { name: '<@', otherType: 'int4range' }, { name: '?', otherType: 'own' }];
  const tables = [
    { name: 'idle', indexes: [] },
    { name: 't', indexes: [{ keys: ['a'], method: 'hash', predicate: 'a > 0', operators }] },
  ];
  const audits = auditsOfWrite(script('UPDATE t SET a = -a'), tables);
  expect(textsOf(audits)).toEqual([
    'SELECT * FROM t',
    expect.stringMatching(/WHERE a = sought.v AND a > 0.* LIMIT 2000/),
    expect.stringMatching(/<@ sought.v.*int4range\(g/),
    'SELECT count(*) FROM t WHERE (a) IS NULL AND a > 0',
  ]);
  expect(audits[1]).toMatchObject({
    setup: steps('UPDATE t SET a = -a'),
    before: steps('SET enable_seqscan = off'),
  });
  expect(new Set(audits.map(dataKeyOf)).size).toBe(1);
});

test("a function is called on its types' odd values and NULL, and a refusal of one does not end the call", () => {
  const [odd] = oddCallsOf({ name: 'round', types: ['numeric', 'integer'], result: 'numeric' });
  expect(odd.setup[0].sql).toMatch(/'NaN'.* END AS a1, CASE .* THEN -1 .* END AS a2/);
  expect(odd.setup[1].sql).toMatch(/RETURN round\(r.a1, r.a2\)::text; EXCEPTION .*'refused'/);
  expect(isDefined(odd)).toBe(true);
});

test('a function of text is also called on a first argument that is very long', () => {
  const [, long] = oddCallsOf({ name: 'replace', types: ['text', 'text'], result: 'text' });
  expect(long.setup[0].sql).toMatch(/SELECT rpad\(g::text, :length, ' word'\) AS a1, CASE .* END AS a2/);
  expect(long.variables.length).toBe('3000');
});
