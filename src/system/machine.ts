import os from 'node:os';
import type { Machine } from '../model/run';
import { readKernelFile } from './procfs';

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
