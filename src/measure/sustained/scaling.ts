/** Fits a load to its time: how many transactions, and thresholds under which several cycles of upkeep pass. */
import { clamp, pickBy } from 'es-toolkit';
import type { Settings } from '../../model/settings';
import type { Pace, Sustain } from '../../model/sustained';
import type { ServerSpec } from '../server-spec';

const CYCLES = 5;
/** A checkpoint begins when max_wal_size over this has been written, as checkpoint_completion_target is 0.9. */
const WAL_PER_CHECKPOINT = 1.9;
/** In a shorter run, a throttled vacuum would still be at its first pass when the next was due. */
const THROTTLED_SECONDS = 600;
/** An untimed pass need not last longer, whatever the samples do. */
const BRIEF_SECONDS = 4;

/** For a trial, before anything is known. It is slow, so that thresholds err low and all upkeep runs. */
export const GUESSED_PACE: Pace = { tps: 2000, walBytes: 500, turnover: 1e-5 };

/** By the clock. */
export function trialOf(seconds: number): Sustain {
  const whole = Math.ceil(seconds);
  return { pace: GUESSED_PACE, seconds: whole, settings: scaledSettings(GUESSED_PACE, whole) };
}

/** As many transactions as the base does in this time. What `given` sets is left as it is. */
export function sustainFor(pace: Pace, seconds: number, clients: number, given: Settings): Sustain {
  return {
    pace,
    seconds,
    transactions: Math.max(1, Math.round((pace.tps * seconds) / clients)),
    settings: pickBy(scaledSettings(pace, seconds), (_, name) => !Object.hasOwn(given, name)) as Settings,
  };
}

/** For a pass that need not do the samples' own transactions. */
export function briefly<Spec extends ServerSpec>(spec: Spec): Spec {
  const { sustain, prepared } = spec;
  if (!sustain || sustain.seconds <= BRIEF_SECONDS) return spec;
  const { clients = 1, settings } = prepared.benchCase;
  return { ...spec, sustain: sustainFor(sustain.pace, BRIEF_SECONDS, clients, settings) };
}

/** Only those that come out below PostgreSQL's own default. */
function scaledSettings({ tps, walBytes, turnover }: Pace, seconds: number): Settings {
  const perCycle = (tps * seconds) / CYCLES;
  const settings: Settings = { autovacuum: 'on' };
  function lower(name: string, wanted: number, least: number, usual: number, unit = ''): void {
    const value = clamp(Number(wanted.toPrecision(2)), least, usual);
    if (value < usual) settings[name] = `${Number.isInteger(least) ? Math.round(value) : value}${unit}`;
  }
  if (turnover === 0) return settings;
  lower('autovacuum_naptime', seconds / CYCLES / 4, 1, 60, 's');
  lower('autovacuum_vacuum_scale_factor', turnover * perCycle, 0.001, 0.2);
  lower('autovacuum_vacuum_insert_scale_factor', turnover * perCycle, 0.001, 0.2);
  if (seconds < THROTTLED_SECONDS) settings.autovacuum_vacuum_cost_delay = '0';
  lower('vacuum_freeze_min_age', perCycle, 1, 50e6);
  lower('vacuum_freeze_table_age', perCycle * 3, 1, 150e6);
  lower('checkpoint_timeout', seconds / CYCLES, 30, 300, 's');
  lower('max_wal_size', (walBytes * perCycle * WAL_PER_CHECKPOINT) / 2 ** 20, 32, 1024, 'MB');
  return settings;
}
