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
    edits: [
      inFile(
        'access/heap/pruneheap.c',
        'if (RecoveryInProgress())',
        'if (RecoveryInProgress() || IsUnderPostmaster)',
      ),
    ],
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
      inFile('storage/ipc/procarray.c', /LW_SHARED(?=\);\n\n\tif \(GetSnapshotDataReuse)/, 'LW_EXCLUSIVE'),
    ],
  },
};

/** Written once those above were found. Replace them when they have been used. */
export const OVER_TIME_FRESH = {
  no_heap_only_tuples: {
    metrics: ['size', 'wal'],
    edits: [
      inFile(
        'access/heap/heapam.c',
        'use_hot_update = true;',
        'use_hot_update = IsCatalogRelation(relation);',
      ),
    ],
  },
  index_pages_not_recycled: {
    metrics: ['size'],
    edits: [
      inFile('access/nbtree/nbtree.c', '\t\tRecordFreeIndexPage(rel, blkno);\n', ''),
      inFile('access/nbtree/nbtpage.c', 'RecordFreeIndexPage(rel, target);', '(void) target;'),
    ],
  },
  exclusive_buffer_lookup: {
    metrics: ['locks'],
    edits: [inFile('storage/buffer/bufmgr.c', /LW_SHARED(?=\);\n\texisting_buf_id)/, 'LW_EXCLUSIVE')],
  },
  clock_forgets_use: {
    metrics: ['reads', 'writes'],
    edits: [
      inFile(
        'storage/buffer/freelist.c',
        'local_buf_state -= BUF_USAGECOUNT_ONE;',
        'local_buf_state &= ~BUF_USAGECOUNT_MASK;',
      ),
    ],
  },
  autovacuum_waits_longer: {
    metrics: ['size'],
    edits: [
      inFile('postmaster/autovacuum.c', 'vacthresh = (float4) vac_base_thresh + ', '$&20 * reltuples + '),
    ],
  },
};
