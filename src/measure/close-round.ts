/** A round in which all sides are up together, so that the machine is in the same state for each. */
import { randomInt } from 'node:crypto';
import { omit } from 'es-toolkit';
import { sum } from '../model/collections';
import type { Sampling } from '../model/sample';
import type { PreparedSide } from '../prepare/cases';
import { currentCore, keepToLikeCores } from '../system/cores';
import { runCommand } from '../system/processes';
import { attempt } from './attempt';
import type { Instrument } from './instruments/instrument';
import { probeReadings } from './instruments/probe';
import { takeSample } from './sample';
import { SideFailure, type Taken } from './sampler';
import type { Rig, ServerSpec } from './server-spec';
import { seatSides } from './turns';

// Random addresses make two starts of one binary differ by a percent or more.
const SAME_ADDRESSES = ['setarch', '--addr-no-randomize'];
// Repeating a short statement must not be what makes it time out.
const ALLOWANCE_SECONDS = 30;

/** A container's system call filter may forbid it. */
export async function canFixAddresses(): Promise<boolean> {
  return (await runCommand({ argv: [...SAME_ADDRESSES, 'true'] })).ok;
}

/** Each side does the job that `jobOf` gives. One that was only kept waiting by another's failure is left out. */
export async function takeCloseRound(
  rig: Rig,
  specOf: (on: PreparedSide) => ServerSpec,
  sides: PreparedSide[],
  { method, isPinned, isRandomised, repeats = 1, warmUp, perTurn }: Sampling,
  round: number,
): Promise<[string, Taken | SideFailure][]> {
  const places = sides.map((own, index) => {
    // Sides with the same data swap their copies, so that none keeps the better place on the disk or in memory.
    const sharers = sides.filter(({ dataset }) => dataset.entry === own.dataset.entry);
    return { index, copy: (sharers.indexOf(own) + (round >> 1)) % sharers.length };
  });
  await using _alike = isPinned ? await keepToLikeCores() : undefined;
  const seats = seatSides(sides.length, isPinned ? currentCore() : undefined, method === 'at-once', round);
  // The stack and the heap begin after the environment, so this moves them, alike on all sides.
  const start = {
    launcher: isRandomised ? [] : SAME_ADDRESSES,
    env: { PATCHBENCH_PADDING: '.'.repeat(randomInt(4096)) },
  };
  const timeoutSeconds = rig.timeoutSeconds * sides.length + (repeats > 1 ? ALLOWANCE_SECONDS : 0);
  let watchedMs = 0;
  const watch: Instrument = async (ready, work) => {
    const begun = performance.now();
    const readings = await probeReadings(ready, work);
    watchedMs = Math.max(watchedMs, performance.now() - begun);
    return readings;
  };

  const settled = await Promise.allSettled(
    sides.map((on, index) => {
      const own = { instrument: isPinned ? watch : undefined, place: places[index], seat: seats[index] };
      const spec = { ...specOf(on), repeats, warmUp, perTurn, start, ...own };
      return attempt(rig, () =>
        takeSample({ ...rig, timeoutSeconds }, spec).finally(() => spec.seat?.leave()),
      );
    }),
  );
  const outcomes = settled.map((each) => {
    if (each.status === 'rejected') throw each.reason;
    return each.value;
  });
  const isBlameless = (index: number): boolean => seats[index]?.wasKeptWaiting ?? false;
  const hasCulprit = outcomes.some((outcome, index) => outcome instanceof SideFailure && !isBlameless(index));
  const taken = outcomes.filter((outcome): outcome is Taken => !(outcome instanceof SideFailure));
  return outcomes.flatMap((outcome, index): [string, Taken | SideFailure][] => {
    const name = sides[index]?.side.name ?? '';
    if (!(outcome instanceof SideFailure)) {
      return [[name, withoutShared(outcome, taken, watchedMs)]];
    }
    return hasCulprit && isBlameless(index) ? [] : [[name, outcome]];
  });
}

/**
 * The device's counters cannot tell the sides apart, and each side has taken the others for foreign work. That was
 * counted for `watchedMs` on a pinned core, of which the sides' times leave some out, so as much of it is left out too.
 */
export function withoutShared(own: Taken, all: Taken[], watchedMs: number): Taken {
  const { foreignCpuMs = 0, userCpuMs = 0 } = own.measurement;
  const othersMs = sum(all.map(({ measurement }) => measurement.userCpuMs ?? 0)) - userCpuMs;
  const timedMs = sum(all.map(({ measurement }) => measurement.elapsedMs * measurement.repeats));
  const share = Math.min(1, timedMs / watchedMs) / all.length;
  const rest = omit(own.measurement, ['deviceReads', 'deviceReadBytes', 'deviceWrites', 'deviceWriteBytes']);
  return { ...own, measurement: { ...rest, foreignCpuMs: Math.max(0, foreignCpuMs - othersMs) * share } };
}
