/** The trial from which a sustained case takes its number of transactions and its thresholds. */
import { setTimeout as sleep } from 'node:timers/promises';
import { clamp } from 'es-toolkit';
import type { Sustain } from '../../model/sustained';
import type { Instrument } from '../instruments/instrument';
import { takeSample } from '../sample';
import type { Rig, ServerSpec } from '../server-spec';
import { sustainFor, trialOf } from './scaling';

const LONGEST_TRIAL_SECONDS = 60;
/** For the clients' backends to exit, which is when they hand in their last counts. */
const EXIT_MS = 50;
const WRITTEN = `SELECT sum(n_tup_ins + n_tup_upd + n_tup_del)::float8 AS written, sum(reltuples)::float8 AS loaded
  FROM pg_catalog.pg_stat_user_tables JOIN pg_catalog.pg_class ON oid = relid`;

/** `spec` is the base's, and it must prove that the workload does its job. */
export async function findSustain(rig: Rig, spec: ServerSpec, seconds: number): Promise<Sustain> {
  let turnover = 0;
  const instrument: Instrument = async ({ session }, work) => {
    const read = async (): Promise<Partial<Record<'written' | 'loaded', number | null>>> =>
      (await session.client.query<object>(WRITTEN)).rows[0] ?? {};
    const before = await read();
    await work();
    await sleep(EXIT_MS);
    turnover = (((await read()).written ?? 0) - (before.written ?? 0)) / Math.max(1, before.loaded ?? 0);
    return {};
  };
  const sustain = trialOf(clamp(seconds / 2, 1, LONGEST_TRIAL_SECONDS));
  const { measurement } = await takeSample(rig, { ...spec, sustain, instrument }, true);
  const { transactions: count = 1 } = measurement;
  const pace = {
    tps: measurement.tps ?? 0,
    walBytes: (measurement.walBytes ?? 0) / count,
    turnover: turnover / count,
  };
  const { clients = 1, settings } = spec.prepared.benchCase;
  return sustainFor(pace, seconds, clients, settings);
}
