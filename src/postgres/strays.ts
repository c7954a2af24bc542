import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { unique } from '../model/collections';
import { isWithin } from '../system/files';
import { runCommand, signalProcess } from '../system/processes';
import { allProcesses, isAlive, processIdentity, readKernelFile } from '../system/procfs';

const DSM_CONTROL_MAGIC = 0x9a503d32;

/**
 * Kills the PostgreSQL processes that work in one of these folders, and frees the shared memory that their
 * postmaster did not live to free. The folders are private to a run, so nobody else's server is in them.
 */
export async function killServerProcesses(folders: readonly string[]): Promise<void> {
  const strays = allProcesses()
    .filter((pid) => /^(postgres$|callgrind-)/.test(readKernelFile(`/proc/${pid}/comm`) ?? ''))
    .filter((pid) => folders.some((folder) => isWithin(folder, linkOf(pid, 'cwd'))));
  const maps = strays.map(sharedMemoryOf).join('\n');
  const identities = strays.flatMap((pid) => processIdentity(pid) ?? []);
  for (const pid of strays) signalProcess(pid, 'SIGKILL');
  for (let tries = 0; tries < 200 && identities.some(isAlive); tries++) await sleep(10);
  await freeSharedMemory(maps);
}

/** A sandbox's goes with it, and there the same names and numbers would mean another server's. */
export function sharedMemoryOf(pid: number): string {
  const isOutside = linkOf(pid, 'ns/ipc') === linkOf(process.pid, 'ns/ipc');
  return (isOutside && readKernelFile(`/proc/${pid}/maps`)) || '';
}

/** `maps` is the `sharedMemoryOf` processes that are now dead. */
export async function freeSharedMemory(maps: string): Promise<void> {
  const mapped = unique(maps.match(/\/dev\/shm\/PostgreSQL\.\d+$/gm) ?? []);
  for (const file of [...mapped, ...mapped.flatMap(segmentsListedIn)]) rmSync(file, { force: true });
  const segments = new Set([...maps.matchAll(/ (\d+) +\/SYSV/g)].map(([, id = '']) => id));
  for (const id of segments) await runCommand({ argv: ['ipcrm', '-m', id] });
}

/** The control segment lists the server's other segments, which the postmaster itself never maps. */
function segmentsListedIn(file: string): string[] {
  if (!existsSync(file)) return [];
  const words = new Uint32Array(new Uint8Array(readFileSync(file)).buffer);
  if (words[0] !== DSM_CONTROL_MAGIC) return [];
  return readdirSync('/dev/shm')
    .filter((name) => words.includes(Number(/^PostgreSQL\.(\d{6,})$/.exec(name)?.[1])))
    .map((name) => `/dev/shm/${name}`);
}

function linkOf(pid: number, name: string): string {
  try {
    return readlinkSync(`/proc/${pid}/${name}`).replace(/ \(deleted\)$/, '');
  } catch {
    return '';
  }
}
