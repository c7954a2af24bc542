/**
 * Two regressions in each area, of the same kind as those in tuning.ts. They measure the explorer on patches that
 * it was not tuned to, so do not read on if you work on it.
 */
import { inFile, inType, lines, withoutFunction } from '../edits';

/** Deletes a static function that has no prototype, with the comment above it. */
const withoutDefinition = (file, name) => withoutFunction(file, name)[1];

export const SET_ASIDE = {
  buckets_never_added: {
    area: 'executor',
    needs: 'a hash join whose hashed side has far more rows than estimated, and still fits in memory',
    metric: 'elapsed',
    edits: [
      lines('executor/nodeHash.c:ExecHashTableInsert', 'Increase the (optimal) number', '\n\t\t}\n'),
      lines('executor/nodeHash.c:ExecHashTableInsert', 'ntuples = '),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE hashed AS SELECT g AS k FROM generate_series(1, 80000) g;
CREATE TABLE probe AS TABLE hashed;
VACUUM ANALYZE hashed, probe;
-- @measure
SELECT count(*) FROM probe JOIN hashed USING (k) WHERE hashed.k % 1 = 0;
`,
  },
  domain_constraints_reread: {
    area: 'catalog caches',
    needs: 'many short statements that make values of a domain with CHECK constraints',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/cache/typcache.c:InitDomainConstraintRef',
        'ref->tcache = lookup_type_cache',
        '',
        `\tref->tcache = lookup_type_cache(type_id, 0);
\t/* A new reference starts from what the catalog says now */
\tif (ref->tcache->typtype == TYPTYPE_DOMAIN)
\t\tload_domaintype_info(ref->tcache);
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE DOMAIN quantity AS int CHECK (VALUE > 0) CHECK (VALUE < 1000000) CHECK (VALUE NOT IN (-1, -2, -3));
-- @measure
DO $$ BEGIN FOR i IN 1..10000 LOOP PERFORM i::quantity; END LOOP; END $$;
`,
  },
  window_runs_to_the_end: {
    area: 'planner',
    needs: 'an upper bound on the row_number() or rank() of a subquery with many rows',
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/path/allpaths.c:set_subquery_pathlist',
        'case PUSHDOWN_WINDOWCLAUSE_RUNCOND',
        'break;\n',
        '\t\t\t\tcase PUSHDOWN_WINDOWCLAUSE_RUNCOND:\n',
      ),
      withoutDefinition('optimizer/path/allpaths.c', 'check_and_push_window_quals'),
      withoutDefinition('optimizer/path/allpaths.c', 'find_window_run_conditions'),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 100000) g;
CREATE INDEX ON t (k);
VACUUM ANALYZE t;
-- @measure
SELECT * FROM (SELECT k, row_number() OVER (ORDER BY k) AS place FROM t) s WHERE place <= 10;
`,
  },
  skip_scan_needs_support: {
    area: 'access methods',
    needs: "a search on a B-tree's second column, whose first is text or numeric and has few values",
    metric: 'elapsed',
    edits: [
      inFile(
        'access/nbtree/nbtpreprocesskeys.c',
        /^(\t+)if \(!OidIsValid\(skip_eq_ops_out\[attno_skip - 1\]\)\)\n\t+\{\n[^]*?\*\//gm,
        `$1if (!OidIsValid(skip_eq_ops_out[attno_skip - 1]) ||
$1\t!OidIsValid(get_opfamily_proc(opfamily, opcintype, opcintype, BTSKIPSUPPORT_PROC)))
$1{
$1\t/* The opclass cannot step from one value to the next */`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT 'region ' || g % 4 AS region, g AS k FROM generate_series(1, 100000) g;
CREATE INDEX ON t (region, k);
VACUUM ANALYZE t;
-- @measure
SELECT * FROM t WHERE k = 54321;
`,
  },
  append_copies_array: {
    area: 'data types',
    needs: 'an array variable or aggregate state that grows to thousands of elements, one at a time',
    metric: 'elapsed',
    edits: [
      lines(
        'utils/adt/array_userfuncs.c:fetch_array_arg_replace_nulls',
        'PG_GETARG_EXPANDED_ARRAYX',
        '',
        `\t\t/* Work on a copy, so that an error leaves the argument as it was */
\t\teah = (ExpandedArrayHeader *)
\t\t\tDatumGetEOHP(expand_array(PG_GETARG_DATUM(argno), resultcxt, my_extra));
`,
      ),
    ],
    reproducer: `-- @kind cpu
-- @measure
DO $$ DECLARE a int[] := '{}'; BEGIN FOR i IN 1..10000 LOOP a := a || i; END LOOP; END $$;
`,
  },
  rescans_visit_all_partitions: {
    area: 'executor',
    needs: 'many partitions, and a value for their key that comes from an outer row or a subquery',
    metric: 'elapsed',
    edits: [
      lines(
        'executor/nodeAppend.c:ExecInitAppend',
        'When no run-time pruning is required',
        'do_exec_prune',
        '\t\t/* The subplans that are left apply their own quals to any parameter. */\n\t\tif (nplans > 0)\n',
      ),
      lines('executor/nodeAppend.c:ExecReScanAppend', 'If any PARAM_EXEC Params', '\n\t}\n'),
    ],
    reproducer: `-- @kind cpu
-- @set jit=off
-- @setup
CREATE TABLE t (k int PRIMARY KEY, v int) PARTITION BY HASH (k);
SELECT format('CREATE TABLE t%s PARTITION OF t FOR VALUES WITH (MODULUS 32, REMAINDER %s)', g, g)
FROM generate_series(0, 31) g \\gexec
INSERT INTO t SELECT g, g FROM generate_series(1, 50000) g;
VACUUM ANALYZE t;
-- @measure
SELECT sum((SELECT v FROM t WHERE k = g)) FROM generate_series(1, 5000) g;
`,
  },
  any_type_change_drops_plans: {
    area: 'catalog caches',
    needs: 'a cached plan that is costly to make, used between creations of unrelated temporary tables',
    metric: 'elapsed',
    edits: [
      inFile('utils/cache/plancache.c', 'TYPEOID, PlanCacheObjectCallback', 'TYPEOID, PlanCacheSysCallback'),
      inFile('utils/cache/plancache.c', 'for PROCOID and TYPEOID caches', 'for the PROCOID cache'),
    ],
    reproducer: `-- @kind cpu
-- @setup
SELECT format('CREATE TABLE t%s AS SELECT 1 AS k', g) FROM generate_series(1, 7) g \\gexec
VACUUM ANALYZE t1, t2, t3, t4, t5, t6, t7;
-- @measure
DO $$ BEGIN
  FOR i IN 1..60 LOOP
    CREATE TEMP TABLE scratch (n int);
    PERFORM FROM t1 NATURAL JOIN t2 NATURAL JOIN t3 NATURAL JOIN t4 NATURAL JOIN t5 NATURAL JOIN t6 NATURAL JOIN t7;
    DROP TABLE scratch;
  END LOOP;
END $$;
`,
  },
  addresses_sorted_unabbreviated: {
    area: 'data types',
    needs: 'a sort of many different inet or cidr values',
    metric: 'elapsed',
    edits: [
      lines('utils/adt/network.c:network_sortsupport', 'if (ssup->abbreviate)', '\n\t}\n'),
      ...withoutFunction('utils/adt/network.c', 'network_abbrev_abort'),
      ...withoutFunction('utils/adt/network.c', 'network_abbrev_convert'),
      lines('utils/adt/network.c', 'An IPv4 netmask size', '} network_sortsupport_state;\n'),
      ...inType('network', '#include "lib/hyperloglog.h"\n', ''),
    ],
    reproducer: `-- @kind cpu
-- @set work_mem=64MB
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT '0.0.0.0'::inet + abs(hashint4(g)::bigint) AS address FROM generate_series(1, 200000) g;
VACUUM ANALYZE t;
-- @measure
SELECT address FROM t ORDER BY address OFFSET 199999;
`,
  },
  dependent_columns_grouped: {
    area: 'planner',
    needs: 'GROUP BY a primary key together with wide columns of the same table',
    metric: 'elapsed',
    edits: [lines('optimizer/plan/planmain.c:query_planner', 'Remove any redundant GROUP BY', '(root);\n')],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE product (id int PRIMARY KEY, name text, description text);
INSERT INTO product SELECT g, md5(g::text), repeat(md5(g::text), 30) FROM generate_series(1, 200) g;
CREATE TABLE sale AS SELECT g % 200 + 1 AS product_id FROM generate_series(1, 100000) g;
VACUUM ANALYZE product, sale;
-- @measure
SELECT max(n) FROM (
  SELECT count(*) AS n FROM product JOIN sale ON product_id = id GROUP BY id, name, description
) s;
`,
  },
  frozen_pages_vacuumed_again: {
    area: 'access methods',
    needs: 'an aggressive VACUUM of a table that is mostly frozen already',
    metric: 'elapsed',
    edits: [
      lines(
        'access/heap/vacuumlazy.c:find_next_unskippable_block',
        'Aggressive vacuums cannot skip',
        'break;\n',
      ),
      lines(
        'access/heap/vacuumlazy.c:find_next_unskippable_block',
        'DISABLE_PAGE_SKIPPING makes',
        'skipwithvm',
        '\t\t/* Aggressive vacuums and DISABLE_PAGE_SKIPPING look at every page */\n\t\tif (vacrel->aggressive || !vacrel->skipwithvm)\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @setup
CREATE TABLE t AS SELECT g AS k FROM generate_series(1, 600000) g;
VACUUM (FREEZE, ANALYZE) t;
-- @measure
VACUUM (FREEZE, SKIP_DATABASE_STATS) t;
VACUUM (FREEZE, SKIP_DATABASE_STATS) t;
VACUUM (FREEZE, SKIP_DATABASE_STATS) t;
`,
  },
};
