import { NO_DELAY } from '../disk/disk';
import { InputError, messageOf, RunError } from '../model/errors';
import { scaleAmounts, type Metrics } from '../model/metrics';
import type { Measurement } from '../model/sample';
import { connect } from '../postgres/connection';
import { inspectServer, requireKnownSettings, requireSettings, settingsOf } from '../postgres/inspect';
import { sizeOfRelations } from '../postgres/relation-files';
import { countRows, findDamage } from '../postgres/stored-data';
import type { Workload } from '../workload/parse';
import { sqlOf } from '../workload/statements';
import { loadCounter } from './backgrounds';
import type { Driver } from './drivers/driver';
import { pgbenchDriver } from './drivers/pgbench';
import { shellDriver } from './drivers/shell';
import { sqlDriver } from './drivers/sql';
import { replayDriver, untilReplayed } from './drivers/standby';
import type { Instrument } from './instruments/instrument';
import { kernelCounters, peakMemory } from './instruments/kernel-counters';
import { probeReadings } from './instruments/probe';
import { serverCounters } from './instruments/server-counters';
import { readOwnMetrics } from './own-metrics';
import { setCacheState, underDelay, withReadyServer } from './ready-server';
import { runCheck } from './run-check';
import type { Taken } from './sampler';
import type { ReadyServer, Rig, ServerSpec } from './server-spec';
import { openRecorder } from './sustained/recorder';
import type { Tape } from './sustained/tape';

export function driverOf({ timed, hasStandby }: Workload): Driver {
  if (timed.kind === 'replay') return replayDriver;
  const driver =
    timed.kind === 'shell'
      ? shellDriver(timed.script, timed.line)
      : timed.kind === 'pgbench'
        ? pgbenchDriver(timed)
        : sqlDriver;
  return hasStandby ? untilReplayed(driver) : driver;
}

export interface SampleSpec extends ServerSpec {
  /** In place of the probe. */
  instrument?: Instrument;
  aroundOwnMetrics?: Instrument;
  /** Whether amcheck looks at the data afterwards, if the step wrote. */
  verifies?: boolean;
  /** What a sustained sample records goes there, also if the sample fails. */
  tape?: Tape;
}

export function hasWritten({ walBytes, writes }: Metrics): boolean {
  return !!walBytes || !!writes;
}

/** For an untimed pass. */
export function undelayed<Spec extends ServerSpec>(spec: Spec): Spec {
  return { ...spec, prepared: { ...spec.prepared, benchCase: { ...spec.prepared.benchCase, ...NO_DELAY } } };
}

/** With `proves`, the workload must also show that it did its job. */
export function takeSample(rig: Rig, spec: SampleSpec, proves = false): Promise<Taken> {
  const { workload } = spec.prepared;
  const driver = driverOf(workload);
  return withReadyServer(rig, spec, async (ready) => {
    const { server, session, seat, repeats, warmUp } = ready;
    await using monitor = await connect(server, 'postgres');
    const facts = await inspectServer(server, monitor);
    const loadedRows = (await countRows(server)) || undefined;
    const measurement: Partial<Measurement> = { repeats, warmUp };
    const isWatched = spec.tape ?? (!spec.instrument && (spec.prepared.benchCase.clients ?? 1) > 1);
    await using recorder = isWatched ? await openRecorder(ready) : undefined;
    const clock: Instrument = async (_, work) => {
      await seat?.wait();
      await rig.settle?.();
      return underDelay(ready, async () => {
        const startedAt = new Date().toISOString();
        await work();
        return { startedAt };
      });
    };
    // From the outermost. Those that query the server stay outside the delay.
    const instruments: Instrument[] = ready.backlog
      ? [clock, kernelCounters, ...(spec.instrument ? [spec.instrument] : [])]
      : [
          ...(driver.ownSessions ? [] : [peakMemory]),
          await serverCounters(monitor, session, driver.ownSessions),
          clock,
          kernelCounters,
          loadCounter(measurement),
          spec.instrument ?? probeReadings,
          ...(recorder ? [recorder.instrument] : []),
        ];
    measurement.cachedBlocks = await setCacheState(ready);
    const timed = await readAround(instruments, ready, measurement, async () => {
      const done = await driver.run(ready);
      await seat?.wait();
      return done;
    });
    const { plans, ...described } = await timed.describe(measurement);
    Object.assign(measurement, { elapsedMs: timed.elapsedMs }, described);
    Object.assign(measurement, scaleAmounts(measurement, timed.scale ?? 1));
    measurement.sizeBytes ??=
      spec.sustain || isFixedJob(workload) ? sizeOfRelations(ready.dataFolder) : undefined;
    const aroundOwn = spec.aroundOwnMetrics && workload.metrics ? [spec.aroundOwnMetrics] : [];
    measurement.own = await readAround(aroundOwn, ready, measurement, () => readOwnMetrics(ready));

    // What @before has SET does not reach a driver's own sessions.
    await using likeItsOwn = driver.ownSessions ? await connect(server) : undefined;
    const settings = await settingsOf(likeItsOwn ?? session);
    await requireSettings(likeItsOwn ?? session, spec.on.settings).catch(asInputError);
    measurement.checkDigest = await runCheck(ready);
    await requireKnownSettings(session, Object.keys(spec.on.settings)).catch(asInputError);
    if (proves) await requireProof(ready, measurement);
    Object.assign(measurement, await timed.describeLast?.());
    return {
      measurement: measurement as Measurement,
      server: { ...facts, settings, plans, loadedRows },
      turnsMs: timed.turnsMs,
      damage:
        spec.verifies && hasWritten(measurement) && !ready.backlog ? await findDamage(server) : undefined,
    };
  });
}

/** One that goes by the clock leaves more behind on the faster side. */
function isFixedJob({ timed, backgrounds }: Workload): boolean {
  return !(timed.kind === 'pgbench' && timed.seconds) && !backgrounds.some(({ loop }) => loop);
}

/** A setting that has no effect is the user's to mend, and no fault of the side that has it. */
function asInputError(error: unknown): never {
  throw error instanceof RunError ? new InputError(error.message) : error;
}

/** Adds what each instrument reads to `readings`. */
async function readAround<T>(
  [outermost, ...inner]: Instrument[],
  ready: ReadyServer,
  readings: Partial<Measurement>,
  work: () => Promise<T>,
): Promise<T> {
  if (!outermost) return work();
  let result: T | undefined;
  Object.assign(
    readings,
    await outermost(ready, async () => (result = await readAround(inner, ready, readings, work))),
  );
  return result as T;
}

async function requireProof(
  { session: { client }, prepared: { workload }, sender }: ReadyServer,
  used: Partial<Measurement>,
): Promise<void> {
  const blockBytes = Number(
    (await client.query<{ block_size: string }>('SHOW block_size')).rows[0]?.block_size,
  );
  const blocks = String(Math.round(((used.hits ?? 0) * blockBytes + (used.readBytes ?? 0)) / 8192));
  const done = {
    plan: used.planShape ?? '',
    wal: String(used.walBytes ?? 0),
    temp: String(used.tempBytes ?? 0),
  };
  for (const statement of workload.proof) {
    const place = `${workload.fileName}:${statement.line}`;
    const { rows, fields } = await client
      .query<Record<string, unknown>>(sqlOf(statement, { ...done, ...sender.variables, blocks }))
      .catch((error: unknown) => Promise.reject(new RunError(`${place}: ${messageOf(error)}`)));
    const claim = fields.find(({ name }) => rows.length === 0 || rows.some((row) => row[name] !== true));
    if (claim) {
      throw new RunError(
        `${place}: the workload does not do its job on this server, so it was not measured. It is not true that ${claim.name} (it visited ${blocks} blocks).`,
      );
    }
  }
}
