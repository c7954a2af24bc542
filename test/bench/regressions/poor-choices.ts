/** Patches that the workload which runs them most would misjudge, with what a review must show of each. */
import { inFile, inType } from '../edits';
import { translateByTable } from '../trade-offs';

const inTranslate = (code) => inType('oracle_compat', 'to_end = to_ptr + tolen;', `$&${code}`);
/** The same table, on the stack and filled at every call. */
const translateByNewTable = translateByTable
  .replace('*table = fcinfo->flinfo->fn_extra', 'own, *table = NULL')
  .replace(/table = fcinfo->flinfo->fn_extra = .*/, 'table = &own;');

export const POOR_CHOICES = {
  last_leaf_split_in_half: {
    shows: { kind: 'losses', metrics: ['size', 'index_size'], least: 1.2 },
    edits: [
      inFile(
        'access/nbtree/nbtsplitloc.c',
        'fillfactormult = leaffillfactor / 100.0',
        'fillfactormult = Min(leaffillfactor, 50) / 100.0',
      ),
    ],
  },
  table_kept_and_leaked: {
    shows: { kind: 'losses', metrics: ['elapsed', 'memory'], least: 2 },
    edits: inTranslate(translateByTable),
  },
  table_for_each_call: {
    shows: { kind: 'gains', metrics: ['elapsed'], least: 2 },
    edits: inTranslate(translateByNewTable),
  },
};
