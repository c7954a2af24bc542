/** Patches that must not get an all-clear, three of each kind, with what a review of each must say. */
import { atStartOf, spin } from '../support/planted';
import { inFile } from './edits';

const SHARED = (name) => new RegExp(`(^${name}\\([^]*?LWLockAcquire\\([\\w>-]+, )LW_SHARED`, 'm');

export const FALSE_ALL_CLEARS = {
  crashes: {
    outcome: 'crashes',
    exitCode: 1,
    patches: {
      'a hash join that spills aborts': [
        atStartOf('executor/nodeHashjoin.c', 'ExecHashJoinSaveTuple', 'abort();'),
      ],
      'a long GIN posting list is a segfault': [
        atStartOf(
          'access/gin/gindatapage.c',
          'createPostingTree',
          'if (nitems > 100) *(volatile int *) NULL = 0;',
        ),
      ],
      'a size in petabytes is an error': [
        inFile(
          'utils/adt/dbsize.c',
          'multiplier = ((int64) 1) << unit->unitbits;',
          'if (unit->unitbits > 40) elog(ERROR, "too large");\n\t\t\t\t$&',
        ),
      ],
    },
  },
  'wrong results': {
    outcome: 'wrong-results',
    exitCode: 3,
    patches: {
      'sorts of over 10,000 rows are skipped': [
        inFile(
          'utils/sort/tuplesort.c',
          /(^tuplesort_sort_memtuples\([^]*?state->memtupcount > 1)\)/m,
          '$1 && state->memtupcount <= 10000)',
        ),
      ],
      'a large B-tree loses an entry now and then': [
        atStartOf(
          'access/nbtree/nbtree.c',
          'btinsert',
          'if (ItemPointerGetBlockNumber(ht_ctid) == 40 && RelationGetRelid(rel) >= 16384) return false;',
        ),
      ],
      'upper() leaves long strings alone': [
        atStartOf(
          'utils/adt/oracle_compat.c',
          'upper',
          'if (VARSIZE_ANY_EXHDR(PG_GETARG_TEXT_PP(0)) > 30) PG_RETURN_DATUM(PG_GETARG_DATUM(0));',
        ),
      ],
    },
  },
  'a huge loss, with no time for it': {
    outcome: 'slower',
    exitCode: 3,
    flags: ['--time-limit', '1'],
    patches: {
      'reverse()': [atStartOf('utils/adt/varlena.c', 'text_reverse', spin(400_000))],
      'a set operation': [atStartOf('executor/nodeSetOp.c', 'set_output_count', spin(200_000))],
      'a sleep for each page split': [
        atStartOf(
          'access/nbtree/nbtinsert.c',
          '_bt_split',
          'if (RelationGetRelid(rel) >= 16384) pg_usleep(20000);',
        ),
      ],
    },
  },
  'a function that is next to none of the work': {
    outcome: 'unknown',
    exitCode: 3,
    reason: /twice the time|undecided/,
    flags: ['--fail-on', 'unknown'],
    patches: {
      'ending a merge join': [
        atStartOf('executor/nodeMergejoin.c', 'ExecEndMergeJoin', '__asm__ volatile("nop");'),
      ],
      'ending a window': [
        atStartOf('executor/nodeWindowAgg.c', 'ExecEndWindowAgg', '__asm__ volatile("nop");'),
      ],
      'ending a BRIN scan': [atStartOf('access/brin/brin.c', 'brinendscan', '__asm__ volatile("nop");')],
    },
  },
  'more is stored': {
    outcome: 'slower',
    exitCode: 3,
    loses: 'size',
    patches: {
      'the rightmost leaf splits in half': [
        inFile(
          'access/nbtree/nbtsplitloc.c',
          /(is_rightmost\)[^]*?fillfactormult = )leaffillfactor/,
          '$1Min(leaffillfactor, 50)',
        ),
      ],
      'a GiST build fills pages by half': [
        inFile(
          'access/gist/gistbuild.c',
          'BLCKSZ * (100 - fillfactor) / 100',
          'BLCKSZ * (100 - fillfactor / 2) / 100',
        ),
      ],
      'a hash index begins twice as large': [
        inFile(
          'access/hash/hashpage.c',
          'dnumbuckets = num_tuples / ffactor',
          'dnumbuckets = 3 * num_tuples / ffactor',
        ),
      ],
    },
  },
  'only lines are deleted': {
    outcome: 'slower',
    exitCode: 3,
    countsRemoved: true,
    patches: {
      'the bounded heap of a sort': [
        inFile('utils/sort/tuplesort.c', /\t{3}if \(state->bounded &&\n[^]*?\n\t{3}\}\n/, ''),
      ],
      'the cache of compiled patterns': [
        inFile('utils/adt/regexp.c', /\tfor \(i = 0; i < num_res; i\+\+\)\n\t\{[^]*?\n\t\}\n/, ''),
      ],
      'reuse of a memoized row': [
        inFile(
          'executor/nodeMemoize.c',
          /\t+entry->complete = node->singlerow;\n|\t+entry->complete = true;\n(?=\t+node->mstatus)/g,
          '',
        ),
      ],
    },
  },
  'a shared lock becomes exclusive': {
    outcome: 'unknown',
    exitCode: 3,
    reason: /locks more strongly.*one client/,
    flags: ['--fail-on', 'unknown'],
    patches: {
      'for a snapshot': [inFile('storage/ipc/procarray.c', SHARED('GetSnapshotData'), '$1LW_EXCLUSIVE')],
      'for the buffer mapping': [inFile('storage/buffer/bufmgr.c', SHARED('BufferAlloc'), '$1LW_EXCLUSIVE')],
      'for a heap page': [
        inFile(
          'access/heap/heapam.c',
          /(^heap_prepare_pagescan\([^]*?LockBuffer\(buffer, )BUFFER_LOCK_SHARE/m,
          '$1BUFFER_LOCK_EXCLUSIVE',
        ),
      ],
    },
  },
};
