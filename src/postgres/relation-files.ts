import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { sum } from '../model/collections';
import { readChunks } from '../system/files';

const FIRST_USER_OID = 16384;
const PAGE_BYTES = 8192;
// The page's LSN and checksum, which differ between two loads of the same data.
const VARYING_BYTES = 10;

/** Whether two clusters that are shut down hold the same tables and indexes, page for page. */
export async function haveSameRelations(cluster: string, other: string): Promise<boolean> {
  return (await hashRelations(cluster)) === (await hashRelations(other));
}

/** Of all tables and indexes but the system's. The files tell it without taking a lock. */
export function sizeOfRelations(cluster: string): number {
  return sum(sizesOfFiles(cluster).map(({ bytes }) => bytes));
}

export function sizesOfFiles(cluster: string): { filenode: number; bytes: number }[] {
  return relationFiles(cluster).map((name) => ({
    filenode: parseInt(path.basename(name)),
    // A checkpoint may remove a dropped table's file meanwhile.
    bytes: statSync(path.join(cluster, name), { throwIfNoEntry: false })?.size ?? 0,
  }));
}

function relationFiles(cluster: string): string[] {
  return readdirSync(path.join(cluster, 'base'))
    .filter((database) => parseInt(database) > 0)
    .flatMap((database) =>
      readdirSync(path.join(cluster, 'base', database))
        .filter((name) => parseInt(name) >= FIRST_USER_OID)
        .map((name) => path.join('base', database, name)),
    )
    .sort();
}

async function hashRelations(cluster: string): Promise<string> {
  const hash = createHash('sha256');
  for (const name of relationFiles(cluster)) {
    hash.update(name);
    for await (const chunk of readChunks(path.join(cluster, name))) {
      for (let at = 0; at < chunk.length; at += PAGE_BYTES) {
        hash.update(chunk.subarray(at + VARYING_BYTES, at + PAGE_BYTES));
      }
    }
  }
  return hash.digest('hex');
}
