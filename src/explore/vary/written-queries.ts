/** Statements written for whatever tables a candidate has. */
import { isInteger, type Column } from '../tables';
import { someColumn, someTable, someValue, type Context } from './variation';

/**
 * In these, T and U are tables, A and B columns of T, and X and Y columns of U that can be compared with them.
 * V is one of A's values, and N a column of T with numbers.
 */
export const READS = [
  'SELECT * FROM T WHERE A = V',
  'SELECT count(*) FROM T WHERE A = V',
  'SELECT count(*) FROM T WHERE A > V',
  'SELECT count(*) FROM T WHERE A <> V',
  'SELECT count(*) FROM T WHERE A = V AND N < 100',
  'SELECT count(*) FROM T WHERE A IS NULL',
  'SELECT count(*) FROM T WHERE A IS NOT NULL',
  'SELECT count(*) FROM T WHERE A IN (V, V, V)',
  'SELECT count(*) FROM T WHERE A = V OR A = V OR B IS NULL',
  'SELECT min(A), max(A) FROM T',
  'SELECT * FROM T ORDER BY A LIMIT 10',
  'SELECT * FROM T ORDER BY A DESC LIMIT 10',
  'SELECT * FROM T WHERE A < V ORDER BY A LIMIT 1',
  'SELECT * FROM T WHERE A < V ORDER BY A DESC LIMIT 1',
  'SELECT * FROM T WHERE A > V ORDER BY A DESC LIMIT 1',
  'SELECT * FROM T WHERE A = V ORDER BY B LIMIT 1',
  'SELECT * FROM T WHERE A BETWEEN V AND V ORDER BY A LIMIT 10',
  'SELECT * FROM T ORDER BY A, B LIMIT 10',
  'SELECT count(*) FROM (SELECT * FROM T ORDER BY A OFFSET 0) s',
  'SELECT count(*) FROM (SELECT DISTINCT A, B FROM T) s',
  'SELECT count(*) FROM (SELECT DISTINCT ON (A) * FROM T ORDER BY A, B) s',
  'SELECT count(*) FROM (SELECT A, B, count(*) FROM T GROUP BY A, B) s',
  'SELECT count(*) FROM (SELECT A, count(*) FROM T GROUP BY A HAVING A = V) s',
  'SELECT count(*) FROM (SELECT count(DISTINCT B) FROM T GROUP BY A OFFSET 0) s',
  'SELECT count(DISTINCT A), cardinality(array_agg(B ORDER BY A)) FROM T',
  'SELECT count(*) FROM (SELECT row_number() OVER (ORDER BY A) AS place FROM T) s WHERE place <= 10',
  'SELECT count(*) FROM (SELECT rank() OVER (PARTITION BY B ORDER BY A) AS place FROM T) s WHERE place = 1',
  'SELECT count(s) FROM (SELECT sum(N) OVER (ORDER BY A ROWS 100 PRECEDING) AS s FROM T) s',
  'SELECT count(s) FROM (SELECT count(B) OVER (ORDER BY A ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS s FROM T) s',
  'SELECT count(*) FROM (SELECT * FROM T) s WHERE A = V',
  'WITH w AS (SELECT * FROM T) SELECT count(*) FROM w WHERE A = V',
  'SELECT count(*) FROM T l JOIN U r ON l.A = r.X',
  'SELECT count(*) FROM T l JOIN U r ON l.A = r.X WHERE l.A = V',
  'SELECT count(*) FROM T l JOIN U r ON l.A = r.X AND l.B = r.Y',
  'SELECT count(l.B) FROM T l LEFT JOIN U r ON l.A = r.X',
  'SELECT count(*) FROM T l LEFT JOIN U r ON l.A = r.X WHERE r.X IS NULL',
  'SELECT count(*) FROM T l LEFT JOIN U r ON l.A = r.X WHERE r.X = V',
  'SELECT count(*) FROM T l FULL JOIN U r ON l.A = r.X',
  'SELECT count(*) FROM T l WHERE EXISTS (SELECT FROM U r WHERE l.A = r.X)',
  'SELECT count(*) FROM T l WHERE NOT EXISTS (SELECT FROM U r WHERE l.A = r.X)',
  'SELECT count(*) FROM T l WHERE B IS NULL OR EXISTS (SELECT FROM U r WHERE l.A = r.X)',
  'SELECT count(*) FROM T WHERE A IN (SELECT X FROM U)',
  'SELECT count(*) FROM T WHERE A NOT IN (SELECT X FROM U)',
  'SELECT count(*) FROM T WHERE A = ANY (ARRAY(SELECT X FROM U))',
  'SELECT count((SELECT r.Y FROM U r WHERE l.A = r.X LIMIT 1)) FROM T l',
  'SELECT count(*) FROM T l, LATERAL (SELECT count(*) FROM U r WHERE l.A = r.X GROUP BY r.Y) s',
  'SELECT count(*) FROM (SELECT A FROM T UNION SELECT X FROM U) s',
  'SELECT count(*) FROM (SELECT A FROM T EXCEPT SELECT X FROM U) s',
  'SELECT A FROM T UNION ALL SELECT X FROM U ORDER BY 1 LIMIT 10',
  'SELECT sum(length(A::text)) FROM T',
  "SELECT count(*) FROM T WHERE A::text LIKE '12%'",
  'SELECT count(substr(A::text, 1, 5)) FROM T',
  ...[
    'SELECT A, count(*) FROM T GROUP BY A',
    'SELECT A FROM T ORDER BY A',
    'SELECT l.A FROM T l JOIN U r ON l.A = r.X',
    'SELECT A FROM T EXCEPT SELECT X FROM U',
  ].map(
    (each) =>
      `SELECT sum((SELECT count(s) + i FROM (${each} OFFSET 0) s WHERE i > 0)) FROM generate_series(1, 3) i`,
  ),
  'SELECT count(*) FROM (SELECT generate_series(1, length(A::text) % 3) FROM T) s',
  "SELECT count(*) FROM (SELECT regexp_matches(A::text, '^none', 'g') FROM T) s",
  "SELECT count(*) FROM T, unnest(string_to_array(A::text, '1')) part",
  'EXPLAIN SELECT * FROM T WHERE A > V',
  'EXPLAIN SELECT * FROM T l JOIN U r ON l.A = r.X',
  'COPY T TO STDOUT',
];

export const WRITES = [
  'UPDATE T SET N = N + 1',
  'UPDATE T SET N = -N',
  'UPDATE T SET A = A',
  'UPDATE T SET N = N + 1 WHERE A = V',
  'DELETE FROM T',
  'DELETE FROM T WHERE A = V',
  'INSERT INTO T SELECT * FROM T',
  'INSERT INTO T SELECT * FROM T ON CONFLICT DO NOTHING',
  'SELECT count(*) FROM (SELECT FROM T FOR SHARE) s',
  'CREATE INDEX ON T (A)',
  'REINDEX TABLE T',
  'VACUUM T',
  'VACUUM FULL T',
  'ANALYZE T',
  'TRUNCATE T',
  'DROP TABLE T CASCADE',
  'ALTER TABLE T ADD extra int DEFAULT 1',
  'ALTER TABLE T ALTER A SET NOT NULL',
];

/** A is `column`, if that is given. */
export function written(context: Context, form: string, column?: Column): string {
  const [table, other] = [someTable(context), context.pick(context.tables)];
  const [a, b] = [column ?? someColumn(context, table), context.pick(table.columns)];
  const like = (own: Column): string =>
    someColumn(context, other, ({ category }) => category === own.category).name;
  const parts: Record<string, () => string> = {
    T: () => table.name,
    U: () => other.name,
    A: () => a.name,
    B: () => b.name,
    X: () => like(a),
    Y: () => like(b),
    N: () => context.pick(table.columns.filter((each) => isInteger(each) || each.category === 'N')).name,
  };
  const chosen: Record<string, string> = {};
  return form.replace(/\b[TUABXYNV]\b/g, (part) =>
    part === 'V' ? someValue(context, a) : (chosen[part] ??= parts[part]?.() ?? ''),
  );
}
