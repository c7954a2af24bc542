/** Patches whose cost shows only after churn, or among many sessions. `metrics` are those that may rightly show it. */
import { inFile } from '../edits';

export const OVER_TIME = {
  no_bottom_up_deletion: {
    metrics: ['size'],
    edits: [
      inFile(
        'access/nbtree/nbtinsert.c',
        /\tif \(\(indexUnchanged \|\| uniquedup\) &&\n\t\t_bt_bottomupdel_pass\(.*\n\t\treturn;\n/,
        '',
      ),
    ],
  },
  no_pruning_on_access: {
    metrics: ['size'],
    edits: [inFile('access/heap/pruneheap.c', 'if (RecoveryInProgress())', 'if (RecoveryInProgress() || IsUnderPostmaster)')],
  },
  vacuum_forgets_free_space: {
    metrics: ['size'],
    edits: [
      inFile(
        'access/heap/vacuumlazy.c',
        /RecordPageWithFreeSpace\(vacrel->rel, blkno, freespace\);/g,
        '(void) freespace;',
      ),
    ],
  },
  leak_in_each_transaction: {
    metrics: ['memory'],
    edits: [
      inFile(
        'access/transam/xact.c',
        '\tAtStart_Memory();\n',
        '$&\t(void) MemoryContextAllocZero(TopMemoryContext, 100);\n',
      ),
    ],
  },
  exclusive_snapshots: {
    metrics: ['locks'],
    edits: [
      inFile(
        'storage/ipc/procarray.c',
        /LW_SHARED(?=\);\n\n\tif \(GetSnapshotDataReuse)/,
        'LW_EXCLUSIVE',
      ),
    ],
  },
};
