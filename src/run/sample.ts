import { setTimeout as sleep } from 'node:timers/promises';
import { deviceOf, readDeviceCounters } from '../disk/device';
import { NO_DELAY } from '../disk/disk';
import type { Measurement } from '../model/sample';
import { connect, type Connection } from '../postgres/connection';
import { flushCounters, readCounters, READS_BY, type Counters } from '../postgres/counters';
import { inspectServer, planShapeOf, requireKnownSettings, type ServerFacts } from '../postgres/inspect';
import { readLatencies } from '../postgres/pgbench';
import type { Transcript } from '../postgres/transcript';
import { peakMemoryBytes, readCpuUsage } from '../postgres/usage';
import { readVacuumReport } from '../postgres/vacuum-report';
import { hashOf } from '../system/files';
import { sqlOf } from '../workload/parse';
import type { Entrant, Heat } from './entrants';
import { withTrial, type Track, type Trial } from './trial';

export interface Taken {
  measurement: Measurement;
  server: ServerFacts;
}

const EXPLAINABLE = /^(select|with|table|values|insert|update|delete|merge|execute) /;

export function takeSample(track: Track, heat: Heat, entrant: Entrant, repeats: number): Promise<Taken> {
  const { benchCase, workload } = heat;
  const { disk, folder } = track.dataDisk;
  return withTrial(track, heat, entrant, async (trial) => {
    const { server, session } = trial;
    // In another database, so that our own queries warm none of the workload's catalogs.
    await using monitor = await connect(server, 'postgres');
    const facts = await inspectServer(server, monitor);
    const settledCounters = async (): Promise<Counters> => {
      await flushCounters(session);
      await flushCounters(monitor);
      return readCounters(monitor);
    };
    // The first reading does I/O of its own.
    await settledCounters();
    const cachedBlocks = await trial.setCacheState();
    const before = await settledCounters();
    const device = deviceOf(folder);
    const kernelCounters = (): Counters => ({
      ...readCpuUsage(server.pid, session.backendPid),
      ...readDeviceCounters(device),
    });
    const logLength = server.log().length;

    await track.host.settle?.();
    await disk.setDelays(benchCase);
    const startedAt = new Date().toISOString();
    const kernelBefore = kernelCounters();
    const executed = await trial.execute(repeats);
    const kernelAfter = kernelCounters();
    await disk.setDelays(NO_DELAY);

    const checkpoints = server.log().slice(logLength).split('checkpoint starting').length - 1;
    if (workload.pgbench) await awaitOtherClients(monitor);
    const used = difference(
      { ...before, ...kernelBefore },
      { ...(await settledCounters()), ...kernelAfter },
      repeats,
    );
    const measurement: Measurement = {
      startedAt,
      repeats,
      elapsedMs: executed.elapsedMs / repeats,
      ...used,
      ...(workload.pgbench
        ? {
            tps: executed.tps,
            ...(await readLatencies(track.premises.workFolder)),
            ...perClient(used, benchCase.clients ?? 1),
          }
        : { peakMemoryBytes: peakMemoryBytes(server.pid) }),
      checkpoints,
      cachedBlocks,
      ...(await describeOutcome(trial, heat, await executed.readOutput())),
    };
    await requireKnownSettings(session, Object.keys(entrant.settings));
    return { measurement, server: facts };
  });
}

/** What the job gave, in a form that can be compared between sides. */
async function describeOutcome(
  trial: Trial,
  { workload, benchCase }: Heat,
  output: Transcript,
): Promise<Partial<Measurement>> {
  const shapes = [];
  for (const statement of workload.measure.filter(({ outline }) => EXPLAINABLE.test(outline))) {
    shapes.push(await planShapeOf(trial.session, sqlOf(statement, benchCase.rows)));
  }
  const check = await trial.runUntimed(workload.check);
  const ordered = output.digests.filter((_, index) =>
    workload.measure[index]?.outline.includes(' order by '),
  );
  return {
    resultDigest: hashOf(output.digests.map(({ rows }) => rows)),
    orderDigest: ordered.length > 0 ? hashOf(ordered.map(({ order }) => order)) : undefined,
    checkDigest: hashOf(check.digests.map(({ rows }) => rows)),
    planShape: shapes.filter(Boolean).join('; ') || undefined,
    vacuum: readVacuumReport(output.notices),
  };
}

function difference(before: Counters, after: Counters, repeats: number): Partial<Measurement> {
  const amounts: Counters = {};
  const readsBy: Counters = {};
  for (const [name, total] of Object.entries(after)) {
    const amount = Number((Math.max(0, total - (before[name] ?? 0)) / repeats).toPrecision(12));
    if (!name.startsWith(READS_BY)) amounts[name] = amount;
    else if (amount > 0) readsBy[name.slice(READS_BY.length)] = amount;
  }
  return { ...amounts, readsBy };
}

/** Clients run side by side, so the elapsed time is made of one client's share. */
function perClient(
  { userCpuMs = 0, systemCpuMs = 0, backendReadMs = 0, backendWriteMs = 0 }: Partial<Measurement>,
  clients: number,
): Partial<Measurement> {
  return {
    backendCpuMs: (userCpuMs + systemCpuMs) / clients,
    backendReadMs: backendReadMs / clients,
    backendWriteMs: backendWriteMs / clients,
  };
}

/** pgbench's backends hand in their counts as they exit, which may be after pgbench has. */
async function awaitOtherClients(monitor: Connection): Promise<void> {
  while (
    (await monitor.client.query("SELECT FROM pg_stat_activity WHERE application_name = 'pgbench'")).rowCount
  ) {
    await sleep(5);
  }
  await sleep(20);
}
