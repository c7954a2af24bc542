/** The untimed pass that finds how much of the base's work is in the sides' changed functions. */
import { baseFunctionsOf } from '../analysis/share';
import { sum, unique } from '../model/collections';
import type { Side } from '../model/plan';
import type { ShareFacts } from '../model/run';
import { stackLooker, type Look } from './instruments/stack-looks';
import { takeSample } from './sample';
import type { Rig, ServerSpec } from './server-spec';

const WANTED_LOOKS = 3000;
/** A look itself takes some tens of microseconds. */
const SHORTEST_PERIOD_MS = 0.2;

export function changedFunctionsOf(side: Side): string[] {
  return unique(side.changes.flatMap(({ hunks }) => hunks.flatMap((hunk) => baseFunctionsOf(side, hunk))));
}

/** `spec` is the base's, and one execution of it takes `elapsedMs`. The time of the client counts as no function's. */
export async function lookAtBase(rig: Rig, spec: ServerSpec, elapsedMs: number): Promise<Look[]> {
  const canRepeat = spec.warmUp === 'executed' && !spec.prepared.workload.repeat;
  const repeats = canRepeat ? Math.ceil((WANTED_LOOKS * SHORTEST_PERIOD_MS) / elapsedMs) : spec.repeats;
  const periodMs = Math.max(SHORTEST_PERIOD_MS, (elapsedMs * repeats) / WANTED_LOOKS);
  const looker = await stackLooker(rig.workArea, periodMs);
  const { start, instrument } = looker;
  const { measurement } = await takeSample(rig, { ...spec, repeats, start, instrument });
  const looks = await looker.read(spec.on.side.build.folder);
  const unseen = (measurement.elapsedMs * repeats) / periodMs - weightOf(looks);
  return [...looks, { weight: Math.max(0, Math.round(unseen)), frames: [] }];
}

export function shareIn(looks: Look[], functions: string[]): ShareFacts {
  const inside = (names: string[]): number =>
    weightOf(looks.filter(({ frames }) => frames.some((name) => names.includes(name))));
  const seen = new Set(looks.flatMap(({ frames }) => frames));
  return {
    looks: weightOf(looks),
    inAny: inside(functions.filter((name) => seen.has(name))),
    byFunction: Object.fromEntries(functions.map((name) => [name, seen.has(name) ? inside([name]) : 0])),
  };
}

function weightOf(looks: Look[]): number {
  return sum(looks.map(({ weight }) => weight));
}
