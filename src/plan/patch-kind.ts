/** What a patch has to do with, as far as its diff tells. */
import { mayContend } from '../analysis/locking';
import { codeChanges } from '../c-source/hunks';
import { adviceOf } from '../model/io';
import type { Side } from '../model/plan';

const IO_CODE = /^src\/(backend|include)\/storage\/(aio|smgr|md|read_stream)/;
const STORAGE = /\/(access|storage|postmaster)\/|\/commands\/(vacuum|analyze)/;

export function isAboutIo(side: Side): boolean {
  return adviceOf(side, 'sync') !== undefined || codeChanges(side).some(({ path }) => IO_CODE.test(path));
}

/** Whether its cost may show only after churn, or among many sessions. Any other can hardly do more than leak. */
export function mayNeedLoads(side: Side): boolean {
  return mayContend(side) || codeChanges(side).some(({ path }) => STORAGE.test(path));
}
