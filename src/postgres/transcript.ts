import { createHash, hash, type Hash } from 'node:crypto';
import type * as messages from 'pg-protocol/dist/messages';
import { Parser } from 'pg-protocol/dist/parser.js';

export interface Transcript {
  /** One for each statement. Neither depends on column names, and `rows` not on the order of rows. */
  digests: { rows: string; order: string }[];
  /** Only VACUUM's reports. There may be millions of others. */
  notices: string[];
  error?: { message: string; code?: string; position?: number };
}

/** Of a statement's rows so far. */
interface Digest {
  low: number;
  high: number;
  ordered: Hash;
}

const BLOCK_BYTES = 2 ** 20;
const ROW_TYPES = new Set(Buffer.from('Dd'));
const MOST_KNOWN_BLOCKS = 4096;
/**
 * What a block of rows made of a digest, by a hash of the two. Samples mostly give the same bytes,
 * so only the first pays for taking millions of rows apart.
 */
const knownBlocks = new Map<string, Digest>();

/** Stored runs hold these digests and are resumed, so the same rows must always give the same values. */
export async function readTranscript(
  bytes: AsyncIterable<Buffer>,
  onRow?: (statement: number, text: string) => void,
): Promise<Transcript> {
  const transcript: Transcript = { digests: [], notices: [] };
  const empty = (): Digest => ({ low: 0, high: 0, ordered: createHash('sha1') });
  let [digest, tag] = [empty(), ''];
  function addRow(row: string | Buffer): void {
    const hex = hash('sha1', row, 'hex');
    // A sum ignores order, and unlike XOR it does not cancel duplicates.
    digest.low = (digest.low + parseInt(hex.slice(0, 8), 16)) >>> 0;
    digest.high = (digest.high + parseInt(hex.slice(8, 16), 16)) >>> 0;
    digest.ordered.update(hex);
  }
  function onMessage(message: messages.BackendMessage): void {
    const shown = onRow && textOf(message);
    if (shown !== undefined) onRow?.(transcript.digests.length, shown);
    if (message.name === 'dataRow') addRow(JSON.stringify((message as messages.DataRowMessage).fields));
    else if (message.name === 'copyData') addRow((message as messages.CopyDataMessage).chunk);
    else if (message.name === 'commandComplete') tag = (message as messages.CommandCompleteMessage).text;
    else if (message.name === 'notice') {
      const { message: text } = message as messages.NoticeMessage;
      if (text?.startsWith('finished vacuuming')) transcript.notices.push(text);
    } else if (message.name === 'error') {
      const { message: text, code, position } = message as messages.DatabaseError;
      transcript.error = { message: text, code, position: position ? Number(position) : undefined };
    } else if (message.name === 'readyForQuery') {
      transcript.digests.push({
        rows: `${tag} ${digest.low} ${digest.high}`,
        order: digest.ordered.digest('hex'),
      });
      [digest, tag] = [empty(), ''];
    }
  }
  const copyOf = (other: Digest): Digest => ({ ...other, ordered: other.ordered.copy() });
  const parser = new Parser();
  for await (const { block, isOnlyRows } of blocksOf(bytes)) {
    const key = isOnlyRows && !onRow && digest.ordered.copy().digest('hex') + hash('sha1', block, 'hex');
    const known = key && knownBlocks.get(key);
    if (known) {
      digest = copyOf(known);
      continue;
    }
    parser.parse(block, onMessage);
    if (knownBlocks.size >= MOST_KNOWN_BLOCKS) knownBlocks.clear();
    if (key) knownBlocks.set(key, copyOf(digest));
  }
  return transcript;
}

/** Of a row, or of a command's tag with its count of rows, which is compared as a row is. */
function textOf(message: messages.BackendMessage): string | undefined {
  if (message.name === 'dataRow') {
    const { fields } = message as messages.DataRowMessage;
    return fields.map((field: string | null) => field ?? String.raw`\N`).join(' | ');
  }
  if (message.name === 'copyData') {
    return (message as messages.CopyDataMessage).chunk.toString().replace(/\n$/, '');
  }
  const tag = message.name === 'commandComplete' ? (message as messages.CommandCompleteMessage).text : '';
  return tag || undefined;
}

/** Whole messages, cut at the same places however the bytes arrived. */
async function* blocksOf(
  bytes: AsyncIterable<Buffer>,
): AsyncGenerator<{ block: Buffer; isOnlyRows: boolean }> {
  let chunks: Buffer[] = [];
  let [length, wanted, at, isOnlyRows] = [0, BLOCK_BYTES, 0, true];
  for await (const chunk of bytes) {
    chunks.push(chunk);
    if ((length += chunk.length) < wanted) continue;
    let buffer = Buffer.concat(chunks);
    for (;;) {
      if (at >= BLOCK_BYTES && at <= buffer.length) {
        yield { block: buffer.subarray(0, at), isOnlyRows };
        [buffer, at, isOnlyRows] = [buffer.subarray(at), 0, true];
      }
      if (at + 5 > buffer.length) break;
      isOnlyRows &&= ROW_TYPES.has(buffer[at] ?? 0);
      at += 1 + buffer.readUInt32BE(at + 1);
    }
    [chunks, length, wanted] = [[buffer], buffer.length, Math.max(at, BLOCK_BYTES)];
  }
  yield { block: Buffer.concat(chunks), isOnlyRows: false };
}

const FIGURES: [RegExp, string[]][] = [
  [/index scans: (\d+)/g, ['indexScans']],
  [
    /^pages: (\d+) removed, (\d+) remain, (\d+) scanned/gm,
    ['pagesRemoved', 'pagesRemaining', 'pagesScanned'],
  ],
  [/^tuples: (\d+) removed, (\d+) remain/gm, ['tuplesRemoved', 'tuplesRemaining']],
  [
    /^buffer usage: (\d+) hits, (\d+) (?:reads|misses), (\d+) dirtied/gm,
    ['bufferHits', 'bufferReads', 'buffersDirtied'],
  ],
  [
    /^WAL usage: (\d+) records, (\d+) full page images, (\d+) bytes/gm,
    ['walRecords', 'walFullPageImages', 'walBytes'],
  ],
  [
    /CPU: user: ([\d.]+) s, system: ([\d.]+) s, elapsed: ([\d.]+) s/g,
    ['userSeconds', 'systemSeconds', 'elapsedSeconds'],
  ],
];

/** The figures of VACUUM VERBOSE, added up over the tables that it reported on. */
export function readVacuumReport(notices: readonly string[]): Record<string, number> | undefined {
  const text = notices.join('\n');
  if (!text) return undefined;
  const figures: Record<string, number> = {};
  for (const [pattern, names] of FIGURES) {
    for (const [, ...values] of text.matchAll(pattern)) {
      names.forEach((name, index) => (figures[name] = (figures[name] ?? 0) + Number(values[index])));
    }
  }
  return figures;
}
