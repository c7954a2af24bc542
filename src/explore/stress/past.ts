/** What may have happened to the awkward tables since they were filled. It ends with their statistics. */
import { range } from 'es-toolkit';
import type { Step } from '../script';
import type { Chooser } from './chooser';

const GEXEC = ' \\gexec';

/** More rows, by way of a file. No other folder is sure to be the server's own. */
function copying(format: string, index: number): string {
  const rows = `SELECT id + ${index + 1}000000, a, b, c, d FROM u WHERE id %% 2 = 0`;
  const both = [`(${rows}) TO`, 't (id, a, b, c, d) FROM'].map(
    (way) => `format('COPY ${way} %L (FORMAT ${format})', f)`,
  );
  return `SELECT ${both.join(', ')} FROM concat(current_setting('data_directory'), '/u.copy') f${GEXEC}`;
}

/** It gives the rows that a cursor fetches. */
const SCROLLED = `CREATE FUNCTION scrolled(query text, VARIADIC moves text[]) RETURNS SETOF text LANGUAGE plpgsql AS $$DECLARE m text;r record;BEGIN EXECUTE 'DECLARE c SCROLL CURSOR FOR ' || query;FOREACH m IN ARRAY moves LOOP IF m ^@ 'MOVE' THEN EXECUTE m || ' c';CONTINUE;END IF;FOR r IN EXECUTE m || ' c' LOOP RETURN NEXT r::text;END LOOP;END LOOP;EXECUTE 'CLOSE c';END$$`;

/** Each is drawn once at most. A and B are any columns but `id`, and a semicolon with a space ends a statement. */
const EVENTS: [string, RegExp][] = [
  ['INSERT INTO t SELECT * FROM u WHERE id % 3 = 0 ORDER BY id DESC', /insert|split/i],
  ['UPDATE t SET A = u.A FROM u WHERE u.id = t.id + 7 AND t.id % 4 = 1', /update/i],
  ['UPDATE t SET A = NULL WHERE id % 11 = 0', /update|null/i],
  ['UPDATE t SET A = A; UPDATE t SET B = B WHERE id % 2 = 0', /update|\bhot|prun(e|ing)|dedup|bottom/i],
  ['DELETE FROM t WHERE id % 4 = 2', /delet|dead|kill/i],
  ['DELETE FROM t WHERE id BETWEEN :rows / 9 AND :rows / 2; VACUUM t', /delet|vacuum|recycl|empty/i],
  [
    'MERGE INTO t USING u ON t.id = u.id + 3 WHEN MATCHED AND u.id % 5 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET A = u.A WHEN NOT MATCHED AND u.id % 3 > 0 THEN INSERT (id, B) VALUES (-u.id, u.B)',
    /merge/i,
  ],
  [
    'CREATE UNIQUE INDEX ON t (id); INSERT INTO t SELECT * FROM u WHERE id % 3 = 1 ON CONFLICT (id) DO UPDATE SET A = coalesce(t.A, excluded.A), B = NULL',
    /conflict|speculative|unique/i,
  ],
  [
    'BEGIN; UPDATE t SET A = NULL WHERE id % 2 = 0; SAVEPOINT s; DELETE FROM t WHERE id % 5 = 0; ROLLBACK TO s; COMMIT',
    /xact|abort|combo|xmax|visib/i,
  ],
  [
    'BEGIN; SELECT count(*) FROM (SELECT FROM t FOR SHARE) s; SAVEPOINT s; UPDATE t SET A = NULL WHERE id % 7 = 0; COMMIT',
    /multi_?xact|lock|xmax/i,
  ],
  ...['text', 'csv', 'binary'].map((format, index): [string, RegExp] => [
    copying(format, index),
    /copy|multi_?insert|_recv|_send|_in\b|_out\b/i,
  ]),
  [
    'DO $$BEGIN FOR i IN 1..80 LOOP BEGIN UPDATE t SET A = NULL WHERE id = i;BEGIN DELETE FROM t WHERE id = i + 100;PERFORM 1 / (i % 3);EXCEPTION WHEN division_by_zero THEN END;UPDATE t SET B = NULL WHERE id = i + 200;EXCEPTION WHEN division_by_zero THEN END;END LOOP;DELETE FROM t WHERE id < 300 AND id % 5 = 0;END$$',
    /sub-?(xact|trans|xid|xip)|childxid|savepoint|snapshot/i,
  ],
  [SCROLLED, /backward|scroll|direction|rewind|portal|cursor/i],
  ['ALTER TABLE t ADD added int DEFAULT 7', /missing|deform|attr/i],
  ["ALTER TABLE t ADD noted text DEFAULT 'none'", /missing|deform|attr/i],
  ['ALTER TABLE t ALTER id TYPE bigint', /rewrite|cross.?type/i],
  ['ALTER TABLE t ADD twice bigint GENERATED ALWAYS AS (a::bigint * 2) STORED', /generated/i],
  ['CREATE STATISTICS ON A, B FROM t', /statistics\/|statext|mcv/i],
  [
    'CREATE UNIQUE INDEX ON u (id); ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES u (id) ON DELETE CASCADE; DELETE FROM u WHERE id % 6 = 1',
    /\bri_|foreign|trigger/i,
  ],
  [
    'CREATE FUNCTION noted() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN UPDATE u SET A = n.A, B = n.B FROM changed n WHERE n.id = u.id;RETURN NULL;END$$; CREATE TRIGGER noting AFTER UPDATE ON t REFERENCING NEW TABLE AS changed EXECUTE FUNCTION noted(); UPDATE t SET B = NULL WHERE id % 3 = 1',
    /trigger|transition|tuplestore/i,
  ],
  [
    'CREATE FUNCTION altered() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN IF NEW.id % 9 = 0 THEN RETURN NULL;END IF;NEW.B = NULL;RETURN NEW;END$$; CREATE TRIGGER altering BEFORE UPDATE ON t FOR EACH ROW WHEN (OLD.A IS NOT NULL) EXECUTE FUNCTION altered(); UPDATE t SET A = NULL WHERE id % 4 = 0',
    /trigger/i,
  ],
  [
    'CREATE TABLE seen (LIKE u); CREATE FUNCTION logged() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN INSERT INTO seen (id, A) VALUES (OLD.id, OLD.A);RETURN NULL;END$$; CREATE CONSTRAINT TRIGGER logging AFTER DELETE ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION logged(); BEGIN; DELETE FROM t WHERE id % 5 = 1; SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; COMMIT; DROP TRIGGER logging ON t; INSERT INTO t (id, A) SELECT id, A FROM seen',
    /trigger|deferr/i,
  ],
  [
    'WITH gone AS (DELETE FROM t WHERE id % 3 = 1 RETURNING *) INSERT INTO t (id, A, B) SELECT id, A, B FROM gone',
    /returning|modifytable|\bcte/i,
  ],
  [
    'CREATE TEMP TABLE kept WITH (fillfactor = 10) AS SELECT id, A, repeat($$x$$, 700) FROM t WHERE id < 3000; UPDATE kept SET A = NULL WHERE id % 5 = 0; UPDATE u SET A = kept.A FROM kept WHERE kept.id = u.id; DROP TABLE kept',
    /local_?buf|temp_/i,
  ],
  [
    'BEGIN; DECLARE held CURSOR WITH HOLD FOR SELECT id, A FROM t ORDER BY id; MOVE 40 IN held; UPDATE t SET A = NULL; COMMIT; DO $$DECLARE r record;BEGIN FOR r IN EXECUTE $q$FETCH 90 FROM held$q$ LOOP UPDATE t SET A = r.A WHERE id = r.id;END LOOP;END$$; CLOSE held',
    /hold|portal|cursor/i,
  ],
  [
    'CREATE MATERIALIZED VIEW m AS SELECT id, A, B FROM t; CREATE UNIQUE INDEX ON m (id); UPDATE t SET A = NULL WHERE id % 6 = 1; REFRESH MATERIALIZED VIEW CONCURRENTLY m; UPDATE u SET A = m.A, B = m.B FROM m WHERE m.id = u.id; DROP MATERIALIZED VIEW m',
    /matview|record_image|datum_image/i,
  ],
  [
    'CREATE TABLE once (LIKE u, UNIQUE NULLS NOT DISTINCT (a, id), EXCLUDE USING hash (b WITH =)); INSERT INTO once SELECT * FROM u ORDER BY id ON CONFLICT DO NOTHING; DELETE FROM t USING once WHERE once.id = t.id AND t.id % 2 = 0',
    /exclusion|conflict|unique/i,
  ],
  [
    'BEGIN; SAVEPOINT s; TRUNCATE t; INSERT INTO t (id, A) SELECT id, A FROM u; ROLLBACK TO s; COMMIT',
    /truncat|relfile|smgr/i,
  ],
  ['VACUUM t', /vacuum|prun(e|ing)|visib|cleanup|summariz/i],
  ['VACUUM FREEZE t', /freez|frozen/i],
  ['VACUUM FULL t', /rewrite|cluster/i],
  ['CREATE INDEX by_value ON t (A); CLUSTER t USING by_value', /rewrite|cluster/i],
  ['REINDEX TABLE t', /build|sort/i],
];

export function pastOf({ choose, pick }: Chooser, columns: string[], isPartitioned: boolean): Step[] {
  // A unique index would need the partition key.
  const possible = EVENTS.filter(([sql]) => !isPartitioned || !sql.includes('UNIQUE INDEX ON t'));
  const events = new Set(range(pick([1, 3, 4, 5])).map(() => choose(possible)));
  return [...[...events].map(([sql]) => sql), pick(['ANALYZE', 'VACUUM ANALYZE'])].flatMap((sql) => {
    const a = pick(columns);
    const b = pick(columns.filter((each) => each !== a));
    return sql
      .replace(/\b[AB]\b/g, (part) => (part === 'A' ? a : b))
      .split('; ')
      .map((text): Step =>
        text.endsWith(GEXEC) ? { sql: text.slice(0, -GEXEC.length), ending: 'gexec' } : { sql: text },
      );
  });
}
