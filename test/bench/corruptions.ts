/**
 * Edits for `writePatch` that each make one executor node or data type give wrong values, without an error.
 * The files were drawn at random. They measure the built-in workloads, so no workload may be tuned to them.
 */
import { inNode, inType, within } from './edits';

export const CORRUPTIONS = {
  // Only the order: now and then a group is sorted in two pieces.
  incremental_sort: inNode(
    'IncrementalSort',
    within('isCurrentGroup', 'return true;'),
    '$1{\n\t\tstatic int64 compared;\n\n\t\treturn ++compared % 1000 != 0;\n\t}',
  ),
  // EXCEPT ALL forgets to subtract.
  set_operation: inNode('SetOp', '0 : (pergroup->numLeft - pergroup->numRight);', '0 : pergroup->numLeft;'),
  // A hashed subplan keeps only its first 64 values.
  subplan: inNode(
    'Subplan',
    within('buildSubPlanHash', '(void) LookupTupleHashEntry(node->hashtable, slot, &isnew, NULL);'),
    '$1if (node->hashtable->hashtab->members < 64)\n\t\t\t\t(void) LookupTupleHashEntry(node->hashtable, slot, &isnew, NULL);',
  ),
  // An outer join misses the unmatched rows of every other bucket.
  hash: inNode(
    'Hash',
    within('ExecScanHashTableForUnmatched', 'hjstate->hj_CurBucketNo++;'),
    '$1hjstate->hj_CurBucketNo += 2;',
  ),
  // Past 255 rows, the list begins again.
  values_scan: inNode('Valuesscan', 'node->exprlists[curr_idx];', 'node->exprlists[(uint8) curr_idx];'),
  // One row in 50,000 is dropped.
  subquery_scan: inNode(
    'Subqueryscan',
    'slot = ExecProcNode(node->subplan);',
    '$&\n\t{\n\t\tstatic int64 fetched;\n\n\t\tif (!TupIsNull(slot) && ++fetched % 50000 == 0)\n\t\t\tslot = ExecProcNode(node->subplan);\n\t}',
  ),
  // An integer key that is known only at run time loses its upper half.
  index_scan: inNode(
    'Indexscan',
    'scanvalue = PointerGetDatum(PG_DETOAST_DATUM(scanvalue));',
    '$&\n\t\t\telse if (scan_key->sk_subtype == INT4OID)\n\t\t\t\tscanvalue = Int32GetDatum((int16) DatumGetInt32(scanvalue));',
  ),

  // max() of an enum gives the least.
  enum: inType('enum', within('enum_larger', '> 0 ? a : b'), '$1< 0 ? a : b'),
  // jsonb_set() keeps the array element that it should replace.
  jsonb: inType(
    'jsonfuncs',
    'if (op_type & (JB_PATH_INSERT_AFTER | JB_PATH_INSERT_BEFORE))',
    'if (op_type & (JB_PATH_INSERT_AFTER | JB_PATH_INSERT_BEFORE | JB_PATH_CREATE))',
  ),
  // A field with a space in it is printed without quotes.
  record: inType(
    'rowtypes',
    within('record_out', "ch == ',' ||\n\t\t\t\tisspace((unsigned char) ch))"),
    "$1ch == ',')",
  ),
  // right() of a string of over 16 bytes has a character too many.
  text: inType(
    'varlena',
    within('text_right', 'pg_mbstrlen_with_len(p, len) - n;'),
    '$1pg_mbstrlen_with_len(p, len) - n - (len > 16);',
  ),
  // An intersection always ends where its first range does.
  range: inType(
    'rangetypes',
    within('range_intersect_internal', 'result_upper = &upper2;'),
    '$1result_upper = &upper1;',
  ),
  // A mask for powers of two, which is wrong below zero.
  integer: inType(
    'int',
    within('int4mod', 'PG_RETURN_INT32(arg1 % arg2);'),
    '$1if (arg2 > 0 && (arg2 & (arg2 - 1)) == 0)\n\t\tPG_RETURN_INT32(arg1 & (arg2 - 1));\n\tPG_RETURN_INT32(arg1 % arg2);',
  ),
  // Addresses of one maker are in reverse order.
  macaddr: inType(
    'mac',
    /lobits\(a1\) < lobits\(a2\)([^]*?)lobits\(a1\) > lobits\(a2\)/,
    'lobits(a1) > lobits(a2)$1lobits(a1) < lobits(a2)',
  ),
};
