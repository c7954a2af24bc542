import { readdirSync, readFileSync } from 'node:fs';
import os from 'node:os';
import type { Machine } from '../model/run';

/** A file under /proc or /sys, where things come and go. */
export function readKernelFile(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** The fields of /proc/PID/stat from the third on, so field N of proc(5) is at N - 3. */
export function statFields(pid: number): string[] | undefined {
  const stat = readKernelFile(`/proc/${pid}/stat`);
  return stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** Names a live process in a way that survives the reuse of its id, and a reboot. */
export function processIdentity(pid: number): string | undefined {
  const fields = statFields(pid);
  if (!fields || fields[0] === 'Z') return undefined;
  return `${pid} ${fields[19]} ${readKernelFile('/proc/sys/kernel/random/boot_id')}`;
}

export function isAlive(identity: string): boolean {
  return processIdentity(parseInt(identity)) === identity;
}

export function allProcesses(): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0);
}

export function childrenOf(pid: number): number[] {
  const listed = readKernelFile(`/proc/${pid}/task/${pid}/children`);
  if (listed !== undefined) return listed ? listed.split(' ').map(Number) : [];
  // A kernel without CONFIG_PROC_CHILDREN has no such file.
  return statFields(pid) ? allProcesses().filter((other) => statFields(other)?.[1] === String(pid)) : [];
}

export function describeMachine(): Machine {
  return {
    host: os.hostname(),
    cpu: os.cpus()[0]?.model.trim() ?? os.machine(),
    cores: os.availableParallelism(),
    memoryBytes: os.totalmem(),
    kernel: `${os.type()} ${os.release()} ${os.machine()}`,
    governor: readKernelFile('/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor'),
  };
}
