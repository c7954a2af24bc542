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
  last_leaf_split_in_half: {
    metrics: ['size'],
    edits: [
      inFile(
        'access/nbtree/nbtsplitloc.c',
        /(?<=always used \*\/\n\t\tusemult = )true(?=;\n\t\tfillfactormult = leaf)/,
        'false',
      ),
    ],
  },
  no_fast_path_locks: {
    metrics: ['locks', 'lock_time'],
    edits: [inFile('storage/lmgr/lock.c', '(mode) < ShareUpdateExclusiveLock)', '(mode) < AccessShareLock)')],
  },
  vacuum_passes_over_indexes: {
    metrics: ['size'],
    edits: [
      inFile(
        'access/heap/vacuumlazy.c',
        'vacrel->rel_pages * BYPASS_THRESHOLD_PAGES',
        'vacrel->rel_pages * 0.9',
      ),
    ],
  },
  dead_entries_not_marked: {
    metrics: ['size', 'elapsed'],
    edits: [
      inFile(
        'access/index/indexam.c',
        'scan->kill_prior_tuple = all_dead;',
        'scan->kill_prior_tuple = false;',
      ),
    ],
  },
  updates_logged_whole: {
    metrics: ['wal'],
    edits: [
      inFile(
        'access/heap/heapam.c',
        'if (oldbuf == newbuf && !need_tuple_data &&',
        'if (IsCatalogRelation(reln) && oldbuf == newbuf && !need_tuple_data &&',
      ),
    ],
  },
};
