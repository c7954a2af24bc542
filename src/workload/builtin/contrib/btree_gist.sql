-- @title   Inserting under an exclusion constraint on an integer and a range
-- @reaches gbt_int4_penalty check_exclusion_or_unique_constraint
-- @kind    cpu

-- @setup
CREATE EXTENSION btree_gist;
CREATE TABLE t (id int, during int4range, EXCLUDE USING gist (id WITH =, during WITH &&));

-- @measure
INSERT INTO t SELECT g % 100, int4range(g, g + 50) FROM generate_series(1, :rows / 200) g;

-- @check
SELECT sum(hashtext(t::text)) FROM t;
SET enable_seqscan = off;
SELECT k, (SELECT sum(hashtext(t::text)) FROM t WHERE id = k AND during && '[1,)') FROM generate_series(0, 99) k;
-- The constraint must refuse every one of these.
INSERT INTO t SELECT g % 100, int4range(g + 1, g + 2) FROM generate_series(1, :rows / 200) g ON CONFLICT DO NOTHING;

-- @proof
SELECT :wal > 0 AS "it writes";
