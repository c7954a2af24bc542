import { readdirSync, readlinkSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive, processIdentity, readKernelFile, runCommand, signalProcess } from '../system/processes';

/**
 * Kills the PostgreSQL processes that work in one of these folders, and frees the shared memory that their
 * postmaster did not live to free. The folders are private to a run, so nobody else's server is in them.
 */
export async function killServerProcesses(folders: readonly string[]): Promise<void> {
  const strays = readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && readKernelFile(`/proc/${pid}/comm`) === 'postgres')
    .filter((pid) => folders.some((folder) => `${workingFolderOf(pid)}/`.startsWith(`${folder}/`)));
  const maps = strays.map((pid) => readKernelFile(`/proc/${pid}/maps`) ?? '').join('\n');
  const identities = strays.flatMap((pid) => processIdentity(pid) ?? []);
  for (const pid of strays) signalProcess(pid, 'SIGKILL');
  for (let tries = 0; tries < 200 && identities.some(isAlive); tries++) await sleep(10);
  await freeSharedMemory(maps);
}

/** `maps` is the /proc/PID/maps of processes that are now dead. */
export async function freeSharedMemory(maps: string): Promise<void> {
  for (const [file] of maps.matchAll(/\/dev\/shm\/PostgreSQL\.\d+$/gm)) rmSync(file, { force: true });
  const segments = new Set([...maps.matchAll(/ (\d+) +\/SYSV/g)].map(([, id = '']) => id));
  for (const id of segments) await runCommand({ argv: ['ipcrm', '-m', id] });
}

function workingFolderOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/cwd`).replace(/ \(deleted\)$/, '');
  } catch {
    return '';
  }
}
