/**
 * Patches that give the same rows by a worse plan: seven undo a feature, and three skew an estimate. They measure
 * the search on patches that it was not tuned to, so do not read on if you work on it.
 */
import { inFile, lines, within, withoutFunction } from '../edits';

export const PLANNER_SET_ASIDE = {
  filter_stays_above_window: {
    area: 'planner',
    needs: "a selective filter on the PARTITION BY column of a subquery's window function",
    metric: 'elapsed',
    edits: [
      inFile('optimizer/path/allpaths.c', / &&\n\t+!targetIsInAllPartitionLists\(tle, subquery\)/, ''),
      inFile(
        'optimizer/path/allpaths.c',
        'not present in all PARTITION BY clauses',
        'the windows must see every row',
      ),
      ...withoutFunction('optimizer/path/allpaths.c', 'targetIsInAllPartitionLists'),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g % 100 AS k, g AS v FROM generate_series(1, 100000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(place) FROM (SELECT k, rank() OVER (PARTITION BY k ORDER BY v) AS place FROM t) s WHERE k = 7;
`,
  },
  rare_values_overestimated: {
    area: 'planner',
    needs: 'equality with a rare value of a column that one value nearly fills',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/selfuncs.c:var_eq_const', 'sumcommon = 0.0'),
      lines(
        'utils/adt/selfuncs.c:var_eq_const',
        'for (i = 0; i < sslot.nnumbers',
        'selec = 1.0',
        '\t\t\tselec = 1.0 - nullfrac;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE a AS SELECT g AS k, CASE WHEN g % 3000 = 0 THEN g ELSE 0 END AS state FROM generate_series(1, 30000) g;
CREATE TABLE b AS SELECT g AS k, g AS v FROM generate_series(1, 100000) g;
CREATE INDEX ON a (state);
CREATE INDEX ON b (k);
VACUUM ANALYZE a, b;
-- @measure
SELECT sum(v) FROM a JOIN b ON b.k = a.k + 1 WHERE state = 3000;
`,
  },
  ordered_aggregates_sort_alone: {
    area: 'planner',
    needs: 'an aggregate with DISTINCT or ORDER BY, whose order an index has',
    metric: 'elapsed',
    edits: [
      lines('optimizer/plan/planner.c:standard_qp_callback', 'If we have ordered aggs', 'groupagg(root);'),
      inFile(
        'optimizer/plan/planner.c',
        /^\/\*\n \* has_volatile_pathkey\n[^]*?\nadjust_group_pathkeys_for_groupagg\([^]*?\n\}\n\n/m,
        '',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT md5((g % 5000)::text) AS s FROM generate_series(1, 100000) g;
CREATE INDEX ON t (s);
VACUUM ANALYZE t;
-- @measure
SELECT count(DISTINCT s) FROM t;
`,
  },
  lists_prune_no_partitions: {
    area: 'planner',
    needs: 'an IN list on the partition key, which leaves out most partitions',
    metric: 'elapsed',
    edits: [
      lines(
        'partitioning/partprune.c:match_clause_to_partition_key',
        'else if (IsA(clause, ScalarArrayOpExpr))',
        '\n\t}',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t (k int, v int) PARTITION BY LIST (k);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES IN (%s)', g, g) FROM generate_series(0, 19) g \\gexec
INSERT INTO t SELECT g % 20, g FROM generate_series(1, 200000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum(v) FROM t WHERE k IN (3, 11);
`,
  },
  anti_join_hashes_inner_only: {
    area: 'planner',
    needs: 'NOT EXISTS from a small table into a large one without an index',
    metric: 'elapsed',
    edits: [
      inFile('optimizer/path/joinrels.c', /\t+add_paths_to_joinrel.*\n\s+JOIN_RIGHT_ANTI,.*\n.*\n/, ''),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE small AS SELECT g * 500 AS k FROM generate_series(1, 1000) g;
CREATE TABLE large AS SELECT g AS k FROM generate_series(1, 300000) g;
VACUUM ANALYZE small, large;
-- @measure
SELECT count(*) FROM small WHERE NOT EXISTS (SELECT FROM large WHERE large.k = small.k);
`,
  },
  merge_join_costed_to_the_end: {
    area: 'planner',
    needs: "a join whose one side has only the lowest keys of the other's index",
    metric: 'elapsed',
    edits: [
      inFile(
        'optimizer/path/costsize.c',
        within('initial_cost_mergejoin', '\t\tif (jointype == JOIN_LEFT ||'),
        '$1\n\t\t/* Statistics lag behind new keys, so do not count on an early end. */\n\t\touterendsel = Max(outerendsel, 0.9);\n\t\tinnerendsel = Max(innerendsel, 0.9);\n\n\t\tif (jointype == JOIN_LEFT ||',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE a AS SELECT g AS k FROM generate_series(1, 5000) g;
CREATE TABLE b AS SELECT g AS k, g AS v FROM generate_series(1, 200000) g;
CREATE INDEX ON b (k);
VACUUM ANALYZE a, b;
-- @measure
SELECT sum(v) FROM a JOIN b USING (k);
`,
  },
  common_conditions_stay_in_or: {
    area: 'planner',
    needs: 'a join condition that is repeated in every arm of an OR',
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/prep/prepqual.c:find_duplicate_ors',
        'Now we can look for',
        'process_duplicate_ors',
        `\t\tif (orlist == NIL)
\t\t\treturn (Expr *) makeBoolConst(false, false);
\t\treturn list_length(orlist) == 1 ? linitial(orlist) : make_orclause(orlist);
`,
      ),
      ...withoutFunction('optimizer/prep/prepqual.c', 'process_duplicate_ors'),
    ],
    reproducer: `-- @kind cpu
-- @set jit=off
-- @setup
CREATE TABLE a AS SELECT g AS k, g % 10 AS x FROM generate_series(1, 1000) g;
CREATE TABLE b AS TABLE a;
VACUUM ANALYZE a, b;
-- @measure
SELECT count(*) FROM a, b WHERE (a.k = b.k AND a.x < 3) OR (a.k = b.k AND b.x > 7);
`,
  },
  dependencies_ignored: {
    area: 'planner',
    needs: 'equalities on columns that statistics know to depend on each other, below a join',
    metric: 'elapsed',
    edits: [
      lines(
        'statistics/extended_stats.c:statext_clauselist_selectivity',
        'Functional dependencies only',
        '  estimatedclauses);\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT md5((g % 4999)::text) AS k, g % 10 AS a, g % 10 AS b, g % 10 AS c, g % 10 AS d
FROM generate_series(1, 30000) g;
CREATE TABLE u AS SELECT md5(g::text) AS k, g AS v FROM generate_series(1, 3000) g;
CREATE INDEX ON u (k);
CREATE STATISTICS (dependencies) ON a, b, c, d FROM t;
VACUUM ANALYZE t, u;
-- @measure
SELECT sum(v) FROM t JOIN u USING (k) WHERE a = 1 AND b = 1 AND c = 1 AND d = 1;
`,
  },
  table_growth_unnoticed: {
    area: 'planner',
    needs: 'a join of a table that has grown manyfold since it was analyzed',
    metric: 'elapsed',
    edits: [
      inFile(
        'optimizer/util/plancat.c',
        within('estimate_rel_size', 'allvisfrac);\n'),
        `$&
\t\t/* New pages may be only bloat, so keep to the rows that were counted. */
\t\tif (rel->rd_rel->reltuples > 0)
\t\t\t*tuples = Min(*tuples, rel->rd_rel->reltuples);
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE a WITH (autovacuum_enabled = off) AS SELECT 0 AS k;
CREATE TABLE b AS SELECT g AS k, g AS v FROM generate_series(1, 5000) g;
CREATE INDEX ON b (k);
VACUUM ANALYZE a, b;
INSERT INTO a SELECT g % 5000 FROM generate_series(1, 50000) g;
-- @measure
SELECT sum(v) FROM a JOIN b USING (k);
`,
  },
  with_queries_materialized: {
    area: 'planner',
    needs: 'a WITH query that is used once, under a filter that an index could serve',
    metric: 'elapsed',
    edits: [
      inFile(
        'optimizer/plan/subselect.c',
        /\(cte->ctematerialized == CTEMaterializeNever \|\|\s+\(.*\s+cte->cterefcount == 1\)\)/,
        'cte->ctematerialized == CTEMaterializeNever',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k, g % 7 AS v FROM generate_series(1, 100000) g;
CREATE INDEX ON t (k);
VACUUM ANALYZE t;
-- @measure
WITH positive AS (SELECT * FROM t WHERE v > 0) SELECT sum(v) FROM positive WHERE k < 1000;
`,
  },
};
