/** Refactorings of warm code that change neither behaviour nor cost. Any loss found in one is a false alarm. */
import { inFile, inNode, inType, lines, within } from '../edits';

export const REFACTORINGS = {
  // The planner.
  row_estimate_returns_early: [
    lines(
      'optimizer/path/costsize.c:clamp_row_est',
      'nrows = MAXIMUM_ROWCOUNT;',
      'return nrows;',
      '\t\treturn MAXIMUM_ROWCOUNT;\n\n\treturn nrows <= 1.0 ? 1.0 : rint(nrows);\n',
    ),
  ],
  pathkeys_use_foreach_node: [
    lines('optimizer/path/pathkeys.c:pathkey_is_redundant', 'ListCell'),
    lines(
      'optimizer/path/pathkeys.c:pathkey_is_redundant',
      'foreach(',
      'lfirst(lc);\n',
      '\tforeach_node(PathKey, old_pathkey, pathkeys)\n\t{\n',
    ),
  ],

  // The executor.
  hash_bucket_for_loop: [
    inFile(
      'executor/nodeHash.c',
      within('ExecScanHashBucket', 'while (hashTuple != NULL)'),
      '$1for (; hashTuple != NULL; hashTuple = hashTuple->next.unshared)',
    ),
    inFile(
      'executor/nodeHash.c',
      within('ExecScanHashBucket', '\n\n\t\thashTuple = hashTuple->next.unshared;'),
      '$1',
    ),
  ],
  limit_condition_inverted: inNode(
    'Limit',
    /(^compute_tuples_needed\(.*\n\{\n).*\n.*\n(.*\n)\t(return .*\n)/m,
    '$1$2\tif (!node->noCount && node->limitOption != LIMIT_OPTION_WITH_TIES)\n\t\t$3\treturn -1;\n',
  ),

  // Access methods.
  btree_search_branches_swapped: [
    lines(
      'access/nbtree/nbtsearch.c:_bt_binsrch',
      'if (result >= cmpval)',
      'high = mid;',
      '\t\tif (result < cmpval)\n\t\t\thigh = mid;\n\t\telse\n\t\t\tlow = mid + 1;\n',
    ),
  ],
  hash_search_helper: [
    lines('access/hash/hashutil.c:_hash_binsearch', 'IndexTuple\titup;'),
    lines(
      'access/hash/hashutil.c:_hash_binsearch',
      'itup = ',
      'hashkey = ',
      '\t\thashkey = _hash_key_at(page, off);\n',
    ),
    inFile(
      'access/hash/hashutil.c',
      /\/\*\n \* _hash_binsearch - /,
      `/* The hash key of the item at an offset of a page. */
static inline uint32
_hash_key_at(Page page, OffsetNumber off)
{
\tItemId\t\titem = PageGetItemId(page, off);

\treturn _hash_get_indextuple_hashkey((IndexTuple) PageGetItem(page, item));
}

$&`,
    ),
  ],

  // Data types.
  concatenation_uses_max: [
    lines(
      'utils/adt/varlena.c:text_catenate',
      'if (len1 < 0)',
      'len2 = 0;',
      '\tlen1 = Max(len1, 0);\n\tlen2 = Max(len2, 0);\n',
    ),
  ],
  numeric_strip_for_loop: inType(
    'numeric',
    /(^strip_var\([^]*?)while \((.*)\)\n\t\{[^]*?\}/m,
    '$1for (; $2; digits++, ndigits--)\n\t\tvar->weight--;',
  ),

  // Catalog caches.
  catcache_compare_while_loop: [
    lines(
      'utils/cache/catcache.c:CatalogCacheCompareTuple',
      'int\t\t\ti;',
      'return true;',
      '\tint\t\t\tmatched = 0;\n\n\twhile (matched < nkeys &&\n\t\t   cc_fastequal[matched] (cachekeys[matched], searchkeys[matched]))\n\t\tmatched++;\n\treturn matched == nkeys;\n',
    ),
  ],
  type_lookup_reordered: [
    inFile(
      'utils/cache/lsyscache.c',
      /(^get_typlenbyval\([^]*?)(\t\*typlen = .*\n)(\t\*typbyval = .*\n)/m,
      '$1$3$2',
    ),
  ],
};
