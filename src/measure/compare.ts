import { balancedOrder, needsAnotherPair, pairsOf, pairTarget } from '../analysis/stopping';
import { nextLook } from '../analysis/stops';
import { measureDisk } from '../disk/disk';
import type { Builder } from '../meson/build-folder';
import { lastFact } from '../model/facts';
import { formatMs } from '../model/format';
import { isOnTarget } from '../model/latency';
import { rememberTiming } from '../plan/estimate';
import { cannotResume } from '../prepare/builds';
import type { Entrant, Heat } from '../prepare/cases';
import { attempt } from '../run/attempt';
import { executionOf, takeFirstSample } from '../run/first-sample';
import { addProfile } from '../run/profile';
import { recheckResults } from '../run/recheck';
import { describeMachine } from '../system/machine';
import { checkReach } from './reach';
import type { Track } from './ready-server';
import { takeSample } from './sample';

export interface Schedule {
  /** For this case, unless its number of pairs is fixed. */
  budgetSeconds: number;
  /** What the cases after this one are expected to take. */
  laterSeconds: number;
  position: string;
}

/** Takes pairs until each side is decided, has failed, or is out of time. */
export async function measureCase(
  track: Track,
  builder: Builder,
  heat: Heat,
  schedule: Schedule,
): Promise<void> {
  const { journal, host } = track;
  const { run } = journal;
  const { benchCase, workload, base } = heat;
  const caseId = benchCase.id;
  await track.dataDisk.makeRoomFor(heat);
  await calibrate(track, heat);

  const failed = new Set<Entrant>();
  const target = pairTarget(run, caseId);
  const reached = new Set<Entrant>();
  async function failOn(entrant: Entrant, work: () => Promise<void>): Promise<void> {
    const problem = await attempt(track, work);
    if (problem === undefined) return;
    failed.add(entrant);
    const message = `"${entrant.side.name}" failed on ${workload.name}: ${problem}`;
    await journal.save({ type: 'failure', caseId, side: entrant.side.name, message });
  }
  let [spentSeconds, pairSeconds, sampleCount] = [0, 0, 0];
  for (;;) {
    const open = heat.others.filter(
      (entrant) => !failed.has(entrant) && needsAnotherPair(run, caseId, entrant.side),
    );
    if (open.length === 0 || failed.has(base)) break;
    const done = Math.min(...open.map(({ side }) => pairsOf(run, caseId, side.name).ratios.length));
    const isOwed = done < (target ?? 0);
    if (!isOwed && spentSeconds > 0 && spentSeconds + pairSeconds > schedule.budgetSeconds) break;

    // A pair that an interruption split is never completed: its halves would be from different times.
    const pair = (run.samples.findLast((sample) => sample.caseId === caseId)?.pair ?? -1) + 1;
    const start = performance.now();
    for (const entrant of balancedOrder([base, ...open], done)) {
      if (failed.has(base) || open.every((each) => failed.has(each))) break;
      const message = `${schedule.position}${workload.name}: ${entrant.side.name}, pair ${done + 1}${isOwed ? ` of ${target}` : ''}`;
      const remainingSeconds = pairSeconds
        ? ((target && isOwed ? target : nextLook(done)) - done) * pairSeconds + schedule.laterSeconds
        : undefined;
      host.emit({ type: 'phase', phase: 'sample', message, remainingSeconds });
      await failOn(entrant, () => sampleAndSave(track, heat, entrant, pair));
    }
    pairSeconds = (performance.now() - start) / 1000;
    spentSeconds += pairSeconds;
    sampleCount += open.length + 1;

    for (const entrant of open.filter((each) => !failed.has(base) && !failed.has(each))) {
      await failOn(entrant, () => recheckResults(track, heat, entrant));
      // After the first pair, so that a first figure comes early and a useless workload is not sampled for long.
      if (!reached.has(entrant)) await checkReach(track, builder, heat, entrant);
      reached.add(entrant);
    }
  }

  const sound = failed.has(base) ? [] : heat.others.filter((entrant) => !failed.has(entrant));
  if (run.plan.conditions.profile && sound.length > 0) {
    for (const entrant of [base, ...sound]) await addProfile(track, heat, entrant);
  }
  if (failed.size > 0 || heat.others.length < run.plan.sides.length - 1) return;
  if (sampleCount > 0) await rememberTiming(host.home, benchCase, spentSeconds / sampleCount);
  await journal.save({ type: 'case-done', caseId, seconds: spentSeconds });
}

async function calibrate({ dataDisk, journal, host }: Track, { benchCase }: Heat): Promise<void> {
  await host.settle?.();
  const disk = await measureDisk(dataDisk.disk, dataDisk.folder, benchCase);
  const [thenMs, nowMs] = [
    lastFact(journal.run, 'disk', { caseId: benchCase.id })?.disk.readLatencyMs,
    disk.readLatencyMs,
  ];
  if (thenMs && nowMs && !isOnTarget(Math.min(thenMs, nowMs), Math.max(thenMs, nowMs))) {
    throw cannotResume(`a read took ${formatMs(thenMs)} on its disk, and now takes ${formatMs(nowMs)}`);
  }
  await journal.save({ type: 'disk', caseId: benchCase.id, host: describeMachine().host, disk });
}

async function sampleAndSave(track: Track, heat: Heat, entrant: Entrant, pair: number): Promise<void> {
  const { journal } = track;
  const where = { caseId: heat.benchCase.id, side: entrant.side.name };
  const execution = executionOf(journal.run, where.caseId);
  const { measurement, server } = await (execution
    ? takeSample(track, heat, entrant, execution)
    : takeFirstSample(track, heat, entrant));
  if (!lastFact(journal.run, 'server', where)) await journal.save({ type: 'server', ...where, ...server });
  await journal.save({ type: 'sample', ...where, pair, ...measurement });
}
