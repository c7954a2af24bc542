import { gunzipSync } from 'node:zlib';
import { execa } from 'execa';
import { unzipSync } from 'fflate';
import { extract } from 'tar-stream';
import { hasCode, InputError, messageOf } from '../model/errors';
import { formatBytes } from '../model/format';
import { splitMail } from './mail';

export interface Document {
  name: string;
  bytes: Buffer;
}

export const MAX_INPUT_BYTES = 64 * 2 ** 20;
const MAX_FILES = 10_000;
const MAX_DEPTH = 6;

export function tooLarge(name: string): InputError {
  return new InputError(
    `${name} holds more than ${formatBytes(MAX_INPUT_BYTES)} or ${MAX_FILES} files, far more than any patch series. ` +
      'Unpack it yourself and name the patches.',
  );
}

/**
 * The plain files in a document, through compression, archives and mail, each recognised by its content.
 * It all happens in memory, so a path in an archive is only ever a name.
 */
export async function unpack(outer: Document): Promise<Document[]> {
  const leaves: Document[] = [];
  let leftBytes = MAX_INPUT_BYTES;
  async function visit(document: Document, depth: number): Promise<void> {
    if (depth > MAX_DEPTH) {
      throw new InputError(`${outer.name} has archives nested too deeply. Unpack it yourself.`);
    }
    const inner = await openLayer(document, Math.max(leftBytes, 1));
    if (!inner) {
      leftBytes -= document.bytes.length;
      if (leftBytes < 0 || leaves.push(document) > MAX_FILES) throw new RangeError('too large');
    }
    for (const each of inner ?? []) await visit(each, depth + 1);
  }
  try {
    await visit(outer, 0);
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (error instanceof RangeError) throw tooLarge(outer.name);
    throw new InputError(`${outer.name} is damaged: ${messageOf(error)}. Download it again.`);
  }
  return leaves;
}

const DECOMPRESSORS: [RegExp, string][] = [
  [/^425a683[1-9]/, 'bzip2'],
  [/^fd377a585a00/, 'xz'],
  [/^28b52ffd/, 'zstd'],
];

async function openLayer({ name, bytes }: Document, limitBytes: number): Promise<Document[] | undefined> {
  const magic = bytes.toString('hex', 0, 6);
  const innerName = name.replace(/\.(gz|bz2|xz|zst)$/i, '');
  if (magic.startsWith('1f8b')) {
    return [{ name: innerName, bytes: gunzipSync(bytes, { maxOutputLength: limitBytes }) }];
  }
  const program = DECOMPRESSORS.find(([pattern]) => pattern.test(magic))?.[1];
  if (program) return [{ name: innerName, bytes: await decompress(program, { name, bytes }, limitBytes) }];
  if (/^504b(0304|0506)/.test(magic)) return openZip(bytes, limitBytes);
  if (bytes.toString('latin1', 257, 262) === 'ustar' && bytes.subarray(0, 512).includes(0)) {
    return openTar(bytes);
  }
  return splitMail({ name, bytes });
}

async function decompress(program: string, { name, bytes }: Document, limitBytes: number): Promise<Buffer> {
  const result = await execa(program, ['-dc'], {
    input: bytes,
    encoding: 'buffer',
    maxBuffer: limitBytes,
    stripFinalNewline: false,
    reject: false,
  });
  if (hasCode(result, 'ENOENT')) {
    throw new InputError(`${name} needs ${program} to be read. Install it, or unpack the file.`);
  }
  if (result.isMaxBuffer) throw new RangeError('too large');
  if (result.failed) throw new Error(`${program} cannot read it`);
  return Buffer.from(result.stdout);
}

function openZip(bytes: Buffer, limitBytes: number): Document[] {
  let totalBytes = 0;
  let count = 0;
  const files = unzipSync(bytes, {
    filter(file) {
      totalBytes += file.originalSize;
      if (totalBytes > limitBytes || ++count > MAX_FILES) throw new RangeError('too large');
      return !file.name.endsWith('/');
    },
  });
  return Object.entries(files).map(([name, content]) => ({ name, bytes: Buffer.from(content) }));
}

async function openTar(bytes: Buffer): Promise<Document[]> {
  const documents: Document[] = [];
  const archive = extract();
  archive.end(bytes);
  for await (const entry of archive) {
    const chunks: Buffer[] = [];
    for await (const chunk of entry) chunks.push(chunk as Buffer);
    if (entry.header.type === 'file') {
      documents.push({ name: entry.header.name, bytes: Buffer.concat(chunks) });
    }
  }
  return documents;
}
