/**
 * Adds up a running server's WAL by the type of its records. It goes from header to header and checks no CRC, which
 * costs a small part of what pg_walinspect would. The layouts are those of access/xlogrecord.h and xlog_internal.h.
 */
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { endianness } from 'node:os';
import path from 'node:path';
import { holdWithin } from '../../system/guarded-files';

export interface WalShape {
  timeline: number;
  pageBytes: number;
  segmentBytes: number;
}

export interface TypeTotal {
  bytes: number;
  /** Of one of its records, by which the server can name it. */
  position: number;
}

/** By the resource manager's id times 256, plus the upper half of the record's info. */
export type Totals = Map<number, TypeTotal>;
/** For WAL that was recycled before it was read. */
export const UNREAD = -1;

const [SHORT_HEADER, LONG_HEADER] = [24, 40];
const [FIRST_IS_CONTRECORD, IS_LONG_HEADER] = [1, 2];
const [INFO_AT, RMID_AT] = [16, 17];
const CHUNK_PAGES = 128;
const IS_LITTLE = endianness() === 'LE';

export interface WalReader extends Disposable {
  /** What has been written since the last call, but for the page that is still being filled. */
  readUpTo(position: number): Totals;
}

export function openWalReader(dataFolder: string, shape: WalShape, start: number): WalReader {
  const { pageBytes, segmentBytes } = shape;
  const chunk = new DataView(new ArrayBuffer(CHUNK_PAGES * pageBytes));
  let at = start - (start % pageBytes) + pageBytes;
  // Kept open, so that it can be read to its end even if a checkpoint renames it.
  let segment: { number: number; fd?: number } | undefined;
  const close = (): void => (segment?.fd === undefined ? undefined : closeSync(segment.fd));
  return {
    readUpTo(position) {
      const totals: Totals = new Map();
      while (at + pageBytes <= position) {
        const [number, offset] = [Math.floor(at / segmentBytes), at % segmentBytes];
        if (segment?.number !== number) {
          close();
          segment = { number, fd: openSegment(dataFolder, shape, number) };
        }
        const whole = position - at - ((position - at) % pageBytes);
        const length = Math.min(whole, segmentBytes - offset, chunk.byteLength);
        const read = segment.fd === undefined ? 0 : readSync(segment.fd, chunk, 0, length, offset);
        addPages(totals, new DataView(chunk.buffer, 0, read - (read % pageBytes)), at, pageBytes);
        if (read < length) add(totals, UNREAD, length - read, at);
        at += length;
      }
      return totals;
    },
    [Symbol.dispose]: close,
  };
}

/** `pages` begin at `position`. */
export function addPages(totals: Totals, pages: DataView, position: number, pageBytes: number): void {
  for (let page = 0; page < pages.byteLength; page += pageBytes) {
    if (Number(pages.getBigUint64(page + 8, IS_LITTLE)) !== position + page) {
      // What is left of a segment after a switch is empty. Anything else is from the file's next life.
      if (pages.getUint16(page, IS_LITTLE) !== 0) add(totals, UNREAD, pageBytes, position);
      continue;
    }
    const flags = pages.getUint16(page + 2, IS_LITTLE);
    const carried = flags & FIRST_IS_CONTRECORD ? aligned(pages.getUint32(page + 16, IS_LITTLE)) : 0;
    const end = page + pageBytes;
    let at = page + (flags & IS_LONG_HEADER ? LONG_HEADER : SHORT_HEADER) + carried;
    for (let bytes; at < end && (bytes = pages.getUint32(at, IS_LITTLE)) > 0; at += aligned(bytes)) {
      // A header may go on after the next page's own.
      const skipped = at + RMID_AT < end ? 0 : SHORT_HEADER;
      const type =
        at + RMID_AT + skipped < pages.byteLength
          ? pages.getUint8(at + RMID_AT + skipped) * 256 + (pages.getUint8(at + INFO_AT + skipped) & 0xf0)
          : UNREAD;
      add(totals, type, bytes, position + at);
    }
  }
}

function add(totals: Totals, type: number, bytes: number, position: number): void {
  const total = totals.get(type);
  if (total) total.bytes += bytes;
  else totals.set(type, { bytes, position });
}

function aligned(bytes: number): number {
  return Math.ceil(bytes / 8) * 8;
}

function openSegment(
  dataFolder: string,
  { timeline, segmentBytes }: WalShape,
  number: number,
): number | undefined {
  const perHalf = 2 ** 32 / segmentBytes;
  const name = [timeline, Math.floor(number / perHalf), number % perHalf]
    .map((part) => part.toString(16).toUpperCase().padStart(8, '0'))
    .join('');
  try {
    using held = holdWithin([dataFolder], path.join(dataFolder, 'pg_wal', name));
    return statSync(held.path).isFile() ? openSync(held.path, 'r') : undefined;
  } catch {
    return undefined;
  }
}
