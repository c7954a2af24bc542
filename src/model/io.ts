/** Rules about I/O that both measuring and judging follow. */
import type { Case, Side } from './plan';

const ADVICE =
  /\b(Prefetch(Shared|Local)?Buffer|(smgr|md)prefetch|FilePrefetch|posix_fadvise|XLogPrefetch\w*|prefetch_(target|maximum|pages))\b/;
const STREAM = /read_stream|ReadStream|StartReadBuffer/;

/**
 * How a side's changes may rest on advising the kernel to read ahead, which the server does not do under direct
 * I/O: by asking for that themselves, or through a read stream that has no asynchronous I/O to use instead.
 */
export function adviceOf({ diff, settings }: Side, ioMethod: Case['ioMethod']): 'own' | 'stream' | undefined {
  if (ADVICE.test(diff)) return 'own';
  return (settings.io_method ?? ioMethod) === 'sync' && STREAM.test(diff) ? 'stream' : undefined;
}

/** Whether a disk delivers the delay asked of it, allowing for the time that an undelayed request takes. */
export function isOnTarget(askedMs: number, measuredMs: number): boolean {
  return measuredMs >= askedMs * 0.9 && measuredMs <= askedMs * 1.2 + 0.4;
}
