import { setTimeout as sleep } from 'node:timers/promises';
import { deviceOf, readDeviceCounters } from '../disk/device';
import { NO_DELAY } from '../disk/disk';
import { messageOf, RunError } from '../model/errors';
import type { Settings } from '../model/plan';
import type { Measurement } from '../model/sample';
import { connect, type Connection } from '../postgres/connection';
import {
  inspectServer,
  requireKnownSettings,
  requireSettings,
  settingsOf,
  type ServerFacts,
} from '../postgres/inspect';
import { DATABASE } from '../postgres/installation';
import type { Transcript } from '../postgres/transcript';
import { readVacuumReport } from '../postgres/vacuum-report';
import type { Entrant, Heat } from '../prepare/cases';
import { hashOf } from '../system/files';
import { isExplain, sqlOf } from '../workload/statements';
import { readLatencies } from './drivers/pgbench';
import { peakMemoryBytes, readCpuUsage } from './instruments/kernel-counters';
import { flushCounters, readCounters, READS_BY, type Counters } from './instruments/server-counters';
import { withTrial, type Execution, type Track, type Trial } from './ready-server';

export interface Taken {
  measurement: Measurement;
  server: ServerFacts & { settings: Settings };
}

export function takeSample(track: Track, heat: Heat, entrant: Entrant, execution: Execution): Promise<Taken> {
  const { repeats } = execution;
  const { benchCase, workload } = heat;
  const { disk, folder } = track.dataDisk;
  return withTrial(track, heat, entrant, execution, async (trial) => {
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
    if (workload.pgbench) await awaitOtherClients(monitor);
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
    const executed = await trial.execute();
    const kernelAfter = kernelCounters();
    await disk.setDelays(NO_DELAY);

    const checkpoints = server.log().slice(logLength).split('checkpoint starting').length - 1;
    if (workload.pgbench) await awaitOtherClients(monitor);
    const used = difference(
      { ...before, ...kernelBefore },
      { ...(await settledCounters()), ...kernelAfter },
      repeats,
    );
    const peakMemory = peakMemoryBytes(server.pid);
    // What @before has SET does not reach pgbench's sessions.
    await using likePgbench = workload.pgbench && (await connect(server, DATABASE));
    const settings = await settingsOf(likePgbench ?? session);
    await requireSettings(likePgbench ?? session, entrant.settings);
    const measurement: Measurement = {
      startedAt,
      ...execution,
      elapsedMs: executed.elapsedMs / repeats,
      ...used,
      ...(workload.pgbench
        ? {
            tps: executed.tps,
            ...(await readLatencies(track.premises.workFolder)),
            ...perClient(used, benchCase.clients ?? 1),
          }
        : { peakMemoryBytes: peakMemory }),
      checkpoints,
      cachedBlocks,
      ...(await describeOutcome(trial, heat, await executed.readOutput())),
    };
    await requireKnownSettings(session, Object.keys(entrant.settings));
    const isFirst = !track.journal.run.samples.some(({ caseId }) => caseId === benchCase.id);
    // A patch may find a way to do less, so only the base must prove anything.
    if (isFirst && entrant === heat.base) await requireProof(session, heat, measurement);
    return { measurement, server: { ...facts, settings } };
  });
}

async function requireProof(
  { client }: Connection,
  { workload, base }: Heat,
  used: Measurement,
): Promise<void> {
  const blocks = String(Math.round((used.hits ?? 0) + (used.readBytes ?? 0) / 8192));
  for (const statement of workload.proof) {
    const place = `${workload.fileName}:${statement.line}`;
    const { rows, fields } = await client
      .query<Record<string, unknown>>(sqlOf(statement, { ...base.template.session.variables, blocks }))
      .catch((error: unknown) => Promise.reject(new RunError(`${place}: ${messageOf(error)}`)));
    const claim = fields.find(({ name }) => rows.length === 0 || rows.some((row) => row[name] !== true));
    if (claim) {
      throw new RunError(
        `${place}: the workload does not do its job on this server, so it was not measured. It is not true that ${claim.name} (it visited ${blocks} blocks).`,
      );
    }
  }
}

/** What the job gave, in a form that can be compared between sides. */
async function describeOutcome(
  trial: Trial,
  { workload }: Heat,
  output: Transcript,
): Promise<Partial<Measurement>> {
  const planShape = await trial.planShapes();
  const compared = workload.measure.flatMap((statement, index) => {
    const digest = output.digests[index];
    return digest && !isExplain(statement)
      ? { ...digest, isOrdered: statement.outline.includes(' order by ') }
      : [];
  });
  const check = await trial.runUntimed(workload.check);
  const ordered = compared.filter(({ isOrdered }) => isOrdered);
  return {
    resultDigest: hashOf(compared.map(({ rows }) => rows)),
    orderDigest: ordered.length > 0 ? hashOf(ordered.map(({ order }) => order)) : undefined,
    checkDigest: hashOf(check.digests.map(({ rows }) => rows)),
    planShape,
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
