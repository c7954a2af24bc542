/** GCC's debug information, and so the build id, can differ between two compilations that give the same code. */
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';

const ELF_64_LITTLE = Buffer.from('\x7fELF\x02\x01', 'latin1');
const [PT_LOAD, PT_NOTE] = [1, 4];
const HEADER_BYTES = 56;

export async function hashLoadedCode(files: string[]): Promise<string> {
  const hash = createHash('sha256');
  for (const file of files) hash.update(loadedPart(await readFile(file)));
  return hash.digest('hex');
}

/** From the end of the notes, which linkers put first, to that of the last segment. Of any other file, all. */
function loadedPart(bytes: Buffer): Buffer {
  if (bytes.length < 64 || !bytes.subarray(0, ELF_64_LITTLE.length).equals(ELF_64_LITTLE)) return bytes;
  const numberAt = (at: number): number => Number(bytes.readBigUInt64LE(at));
  const headers = Array.from({ length: bytes.readUInt16LE(56) }, (_, at) => numberAt(32) + at * HEADER_BYTES);
  if (headers.some((at) => at + HEADER_BYTES > bytes.length)) return bytes;
  const endOf = (type: number): number =>
    Math.max(
      0,
      ...headers.flatMap((at) =>
        bytes.readUInt32LE(at) === type ? numberAt(at + 8) + numberAt(at + 32) : [],
      ),
    );
  return endOf(PT_NOTE) < endOf(PT_LOAD) ? bytes.subarray(endOf(PT_NOTE), endOf(PT_LOAD)) : bytes;
}
