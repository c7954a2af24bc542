import { createHash } from 'node:crypto';
import path from 'node:path';
import { readChunks, survey } from '../system/files';

const FIRST_USER_OID = 16384;
const PAGE_BYTES = 8192;
// The page's LSN and checksum, which differ between two loads of the same data.
const VARYING_BYTES = 10;

/** Whether two clusters that are shut down hold the same tables and indexes, page for page. */
export async function haveSameRelations(cluster: string, other: string): Promise<boolean> {
  return (await hashRelations(cluster)) === (await hashRelations(other));
}

async function hashRelations(cluster: string): Promise<string> {
  const hash = createHash('sha256');
  for (const [name, status] of survey(cluster, 'base')) {
    if (!status.isFile() || !(parseInt(path.basename(name)) >= FIRST_USER_OID)) continue;
    hash.update(name);
    for await (const chunk of readChunks(path.join(cluster, name))) {
      for (let at = 0; at < chunk.length; at += PAGE_BYTES) {
        hash.update(chunk.subarray(at + VARYING_BYTES, at + PAGE_BYTES));
      }
    }
  }
  return hash.digest('hex');
}
