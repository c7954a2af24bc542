/** Patches to the planner that a search for worse plans may be tuned to. */
import { inFile, lines, within } from '../edits';

/** Each undoes a feature or skews an estimate, so that its reproducer gets the same rows by a worse plan. */
export const PLANNER_TUNING = {
  join_or_gives_no_restrictions: {
    area: 'planner',
    needs: 'a join under an OR, each arm of which has a selective condition on both tables',
    metric: 'elapsed',
    edits: [
      lines('optimizer/plan/planmain.c:query_planner', 'Look for join OR clauses', 'or_clauses(root);\n'),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE a AS SELECT g AS k, g % 1000 AS x FROM generate_series(1, 100000) g;
CREATE TABLE b AS TABLE a;
VACUUM ANALYZE a, b;
-- @measure
SELECT count(*) FROM a JOIN b USING (k) WHERE (a.x = 1 AND b.x = 1) OR (a.x = 2 AND b.x = 3);
`,
  },
  correlated_in_stays_subplan: {
    area: 'planner',
    needs: 'IN with a subquery that refers to the outer query, and no index for it',
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/plan/subselect.c:convert_ANY_sublink_to_join',
        'sub_ref_outer_relids;',
        'use_lateral;',
      ),
      lines(
        'optimizer/plan/subselect.c:convert_ANY_sublink_to_join',
        'If the sub-select contains any',
        'available_rels))',
        '\t/* A correlated sub-select is left to run as a subplan. */\n\tif (contain_vars_of_level((Node *) subselect, 1))\n',
      ),
      inFile('optimizer/plan/subselect.c', 'use_lateral,', 'false,'),
    ],
    reproducer: `-- @kind cpu
-- @set jit=off
-- @setup
CREATE TABLE a AS SELECT g AS k, g % 10 AS x FROM generate_series(1, 1500) g;
CREATE TABLE b AS TABLE a;
VACUUM ANALYZE a, b;
-- @measure
SELECT count(*) FROM a WHERE x IN (SELECT x FROM b WHERE b.k = a.k);
`,
  },
  lateral_subquery_not_memoized: {
    area: 'planner',
    needs: 'a costly LATERAL subquery whose parameter has few distinct values',
    metric: 'elapsed',
    edits: [
      inFile(
        'optimizer/path/joinpath.c',
        within('get_memoize_path', 'innerrel->lateral_vars == NIL &&\n\t\t'),
        '$1',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set jit=off
-- @setup
CREATE TABLE a AS SELECT g % 10 AS x FROM generate_series(1, 2000) g;
CREATE TABLE b AS SELECT g % 10 AS x, g AS v FROM generate_series(1, 1000) g;
VACUUM ANALYZE a, b;
-- @measure
SELECT sum(total) FROM a, LATERAL (SELECT sum(v) AS total FROM b WHERE b.x = a.x) s;
`,
  },
  range_bounds_taken_as_independent: {
    area: 'planner',
    needs: "a narrow range in the middle of a column's values, whose rows are joined to an indexed table",
    metric: 'elapsed',
    edits: [
      lines(
        'optimizer/path/clausesel.c:clauselist_selectivity_ext',
        's2 = rqlist->hibound +',
        'sjinfo);',
        '\t\t\t\ts2 = rqlist->hibound * rqlist->lobound;\n',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE a AS SELECT g AS k, g * 7919 % 100000 AS x FROM generate_series(1, 100000) g;
CREATE TABLE b AS TABLE a;
CREATE INDEX ON a (x);
CREATE INDEX ON b (k);
VACUUM ANALYZE a, b;
-- @measure
SELECT sum(b.x) FROM a JOIN b USING (k) WHERE a.x BETWEEN 50000 AND 50100;
`,
  },
  index_correlation_discounted: {
    area: 'planner',
    needs: "a wide range of an index that follows the table's order, read in that order",
    metric: 'elapsed',
    edits: [
      inFile(
        'optimizer/path/costsize.c',
        'csquared = indexCorrelation * indexCorrelation;',
        'csquared = 0.25 * indexCorrelation * indexCorrelation;',
      ),
    ],
    reproducer: `-- @kind cpu
-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g AS k, repeat('x', 200) AS pad FROM generate_series(1, 100000) g;
CREATE INDEX ON t (k);
VACUUM ANALYZE t;
-- @measure
SELECT count(pad) FROM (SELECT pad FROM t WHERE k <= 30000 ORDER BY k OFFSET 0) s;
`,
  },
};

/** These change no plan and no cost, to the last bit. Any difference found in one is a false alarm. */
export const PLANNER_REFACTORINGS = {
  fractional_cost_helper: [
    lines(
      'optimizer/util/pathnode.c:compare_fractional_path_costs',
      'cost1 = path1',
      'path2->total_cost',
      '\tcost1 = cost_of_fraction(path1, fraction);\n\tcost2 = cost_of_fraction(path2, fraction);\n',
    ),
    inFile(
      'optimizer/util/pathnode.c',
      /\/\*\n \* compare_fractional_path_costs\n/,
      `/* The cost of fetching a fraction of a path's tuples. */
static inline Cost
cost_of_fraction(const Path *path, double fraction)
{
\treturn path->startup_cost + fraction * (path->total_cost - path->startup_cost);
}

$&`,
    ),
  ],
  pathkeys_contained_without_switch: [
    lines(
      'optimizer/path/pathkeys.c:pathkeys_contained_in',
      'switch (',
      'return false;',
      '\tPathKeysComparison order = compare_pathkeys(keys1, keys2);\n\n\treturn order == PATHKEYS_EQUAL || order == PATHKEYS_BETTER2;\n',
    ),
  ],
  clause_joins_skip_early: [
    lines(
      'optimizer/path/joinrels.c:make_rels_by_clause_joins',
      'if (!bms_overlap(',
      '\n\t\t}',
      `\t\tif (bms_overlap(old_rel->relids, other_rel->relids))
\t\t\tcontinue;

\t\tif (have_relevant_joinclause(root, old_rel, other_rel) ||
\t\t\thave_join_order_restriction(root, old_rel, other_rel))
\t\t\t(void) make_join_rel(root, old_rel, other_rel);
`,
    ),
  ],
  seqscan_target_cost_hoisted: [
    inFile(
      'optimizer/path/costsize.c',
      within('cost_seqscan', 'cpu_per_tuple;\n'),
      '$&\tconst QualCost *target_cost = &path->pathtarget->cost;\n',
    ),
    ...['startup', 'per_tuple'].map((field) =>
      inFile(
        'optimizer/path/costsize.c',
        within('cost_seqscan', `path->pathtarget->cost.${field}`),
        `$1target_cost->${field}`,
      ),
    ),
  ],
  actual_clauses_condition_inverted: [
    lines('optimizer/util/restrictinfo.c:extract_actual_clauses', 'ListCell'),
    lines(
      'optimizer/util/restrictinfo.c:extract_actual_clauses',
      'foreach(',
      'lappend(',
      `\tforeach_node(RestrictInfo, rinfo, restrictinfo_list)
\t{
\t\tif (rinfo->pseudoconstant != pseudoconstant || rinfo_is_constant_true(rinfo))
\t\t\tcontinue;
\t\tresult = lappend(result, rinfo->clause);
`,
    ),
  ],
};

/** These give wrong rows, and do not crash. */
export const PLANNER_WRONG_ROWS = {
  // a LEFT JOIN b ... WHERE b.x = 1 OR a.y = 2 becomes an inner join.
  or_reduces_outer_join: [
    inFile(
      'optimizer/util/clauses.c',
      within('find_nonnullable_rels_walker', 'bms_int_members(result, subresult)'),
      '$1bms_join(result, subresult)',
    ),
  ],
  // SELECT * FROM (SELECT ... ORDER BY k LIMIT 10) s WHERE k > 5 filters before it counts.
  filter_pushed_below_limit: [
    inFile(
      'optimizer/path/allpaths.c',
      within('subquery_is_pushdown_safe', ' || subquery->limitCount != NULL'),
      '$1',
    ),
  ],
  // An unused left join is dropped if its table has any unique index, and the duplicates that it made go with it.
  join_removed_without_proof: [
    inFile(
      'optimizer/plan/analyzejoins.c',
      within('join_is_removable', 'rel_is_distinct_for(root, innerrel, clause_list, NULL)'),
      '$1clause_list != NIL',
    ),
  ],
};
