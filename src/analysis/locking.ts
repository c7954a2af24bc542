/** What a diff does to locks. One client never waits for another, so it cannot show what that costs. */
import { groupBy } from '../model/collections';
import type { Side } from '../model/plan';
import { diffLinesOf, type DiffLine } from './diff-lines';

/** What others have to wait for. */
const EXCLUSIVE =
  /\b(LW_EXCLUSIVE|BUFFER_LOCK_\w*EXCLUSIVE|(GIN|GIST)_EXCLUSIVE|(BT|HASH)_WRITE|(Access|ShareRow|ShareUpdate)?ExclusiveLock|ShareLock|LockTuple\w*Exclusive|LockBufferForCleanup|LockBufHdr|SpinLockAcquire)\b/g;
const ANY_LOCK =
  /\b(\w*LWLock(Acquire|Release)\w*|SpinLock\w+|(Conditional)?(Lock|Unlock)(Buf|Relation|Page|Tuple|Acquire|Release)\w*|pg_atomic_\w+)\s*\(/;
const LOCK_CODE =
  /\/storage\/(lmgr\/|buffer\/(buf_table|freelist)\.c|(lwlock|s_lock|spin)\.h)|\/port\/atomics/;

/** Every transaction comes through these, under a lock that all backends share. */
const SHARED_CODE = /\/(procarray|snapmgr|sinvaladt|varsup|clog|slru|subtrans|multixact)\.c$/;
const SHARED_FUNCTIONS =
  /^(BufferAlloc|\w*PinBuffer\w*|UnpinBuffer\w*|GetVictimBuffer|\w*WALInsertLock\w*|ReserveXLog\w+)$/;

/** From here on, a lock that is too much in demand shows in the time. */
export const MANY_CORES = 16;

export interface LockChange extends Pick<DiffLine, 'path' | 'line'> {
  /** The mode or call that the side has more of than the base, if it locks more strongly. */
  stronger?: string;
}

export function lockChangeOf(side: Side): LockChange | undefined {
  const isCode = ({ path, code }: DiffLine): boolean =>
    code.trim() !== '' &&
    side.changes.some((change) => change.path === path && change.hunks.some(({ kind }) => kind !== 'inert'));
  const lines = diffLinesOf(side).filter(isCode);
  const uses = lines.flatMap((line) => (line.code.match(EXCLUSIVE) ?? []).map((word) => ({ ...line, word })));
  for (const [stronger, own] of groupBy(uses, ({ word }) => word)) {
    const added = own.filter(({ isAdded }) => isAdded);
    if (added[0] && added.length * 2 > own.length) return { ...added[0], stronger };
  }
  return uses[0] ?? lines.find(({ path, code }) => ANY_LOCK.test(code) || LOCK_CODE.test(path));
}

/** Whether it may do otherwise under many clients: it touches locks, atomics, snapshots or the mapping of buffers. */
export function mayContend(side: Side): boolean {
  return (
    !!lockChangeOf(side) ||
    side.changes.some(({ path, hunks }) =>
      hunks.some(
        ({ kind, functions }) =>
          kind !== 'inert' &&
          (SHARED_CODE.test(path) || functions.some((name) => SHARED_FUNCTIONS.test(name))),
      ),
    )
  );
}
