/** Records what the disk delivers, and keeps a case from going on on another disk than it began on. */
import { measureDelivery } from '../disk/replay';
import { cannotResume } from '../model/errors';
import { lastFact } from '../model/facts';
import { formatMs } from '../model/format';
import { isOnTarget } from '../model/io';
import type { Case } from '../model/plan';
import type { DiskFacts, Run } from '../model/run';
import { hasDelay } from '../plan/disk-choice';
import type { Journal } from '../store/journal';
import type { Home } from '../system/paths';
import { describeMachine } from '../system/procfs';
import type { Rig } from './server-spec';

const MOST_PROBES = 3;

export async function calibrate(
  { dataDisk, settle, signal }: Rig,
  home: Home,
  benchCase: Case,
  journal: Journal,
): Promise<void> {
  await settle?.();
  let disk: DiskFacts, change: string | undefined;
  let probes = 0;
  do {
    disk = await measureDelivery(dataDisk.disk, dataDisk.folder, benchCase, { home, signal });
    change = changeOfDisk(journal.run, benchCase, disk);
  } while (change && ++probes < MOST_PROBES);
  // Where no latency was asked for, there is none to hold the disk to.
  if (change && hasDelay(benchCase)) throw cannotResume(change);
  if (change) {
    const message = `The disk may have changed while ${benchCase.workload} was interrupted: ${change}.`;
    await journal.save({ type: 'note', message });
  }
  await journal.save({ type: 'disk', caseId: benchCase.id, host: describeMachine().host, disk });
}

/** Nothing unless it bears on samples that the case already has. */
export function changeOfDisk(
  run: Run,
  benchCase: Case,
  { readLatencyMs: nowMs }: Pick<DiskFacts, 'readLatencyMs'>,
): string | undefined {
  const { id, cache, readDelayMs } = benchCase;
  const thenMs = lastFact(run, 'disk', { caseId: id })?.disk.readLatencyMs;
  const matters = (cache === 'cold' || readDelayMs > 0) && run.samples.some(({ caseId }) => caseId === id);
  if (!matters || !thenMs || !nowMs) return undefined;
  if (isOnTarget(Math.min(thenMs, nowMs), Math.max(thenMs, nowMs))) return undefined;
  // Then it was the first probe that was off.
  if (readDelayMs > 0 && isOnTarget(readDelayMs, nowMs)) return undefined;
  return `a read took ${formatMs(thenMs)} on its disk, and now takes ${formatMs(nowMs)}`;
}
