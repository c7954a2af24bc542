import { formatChange, formatMs, formatNumber, formatPercent, formatRatio } from '../../model/format';
import { adviceOf } from '../../model/io';
import { withMesonOptions, type Options } from '../../model/options';
import type { NextRun, SideSummary } from '../../model/result';
import { isChange } from '../leading';
import { mayBeLayout } from '../qualify';
import { ratioInterval } from '../statistics';
import type { Checks, Evidence } from './evidence';

const PROFILE: NextRun = { label: 'Profile both sides', conditions: { profile: true } };

/** Why is the number what it is? */
export const explanationChecks: Checks = {
  'no-read-wait'({ base, baseMs, cache, metrics, directIo, readDelayMs }) {
    const waitMs = readWaitOf(base);
    const differs = isChange(metrics.elapsed.verdict);
    if (cache !== 'cold' || differs || waitMs === undefined || waitMs > baseMs * 0.03) return undefined;
    const isSlowDisk = directIo && readDelayMs > 0;
    const conditions: Options = { directIo: [true], readDelaysMs: [readDelayMs || 2], disk: 'auto' };
    return {
      message: `The base waited ${formatMs(waitMs)} for reads in ${formatMs(baseMs)}, so quicker reading cannot show here; try ${isSlowDisk ? 'a workload that reads more than it computes' : 'direct I/O on a delayed disk'}.`,
      next: isSlowDisk ? undefined : { label: 'Run on a delayed disk', conditions },
    };
  },

  'bottleneck-moved'(evidence) {
    const { baseMs, patchMs } = evidence;
    const [before = 0, after = 0] = [readWaitOf(evidence.base), readWaitOf(evidence.patch)];
    if (before - after < baseMs * 0.15 || baseMs - patchMs > (before - after) / 3) return undefined;
    return {
      message: `Read wait fell from ${formatMs(before)} to ${formatMs(after)} but elapsed time only went from ${formatMs(baseMs)} to ${formatMs(patchMs)}, so the time now goes elsewhere; a profile will show where.`,
      next: nextProfile(evidence),
    };
  },

  'at-ceiling'(evidence) {
    const { baseMs, patchMs, estimate, metrics, pairs, writeDelayMs, patch } = evidence;
    const [before = 0, after = 0] = [readWaitOf(evidence.base), readWaitOf(patch)];
    if (
      (pairs > 1 && metrics.elapsed.verdict !== 'better') ||
      before - after < baseMs * 0.05 ||
      before >= baseMs
    ) {
      return undefined;
    }
    if (after > patchMs * 0.15) return undefined;
    // A patch that also saves CPU has passed the base's own ceiling, and has only its own wait left to lose.
    const ofBase = baseMs / (baseMs - before);
    const ceiling = estimate <= ofBase ? ofBase : baseMs / Math.max(patchMs - after, 1e-3);
    if (estimate - 1 < (ceiling - 1) * 0.85) return undefined;

    const opening = `Removing all read wait could give ${formatRatio(ceiling)}, and the patch has ${formatRatio(estimate)}`;
    const { cpuMs = 0, writeWaitMs } = patch.breakdown ?? {};
    const rest =
      writeWaitMs === undefined
        ? ''
        : `of its ${formatMs(patchMs)}, ${formatMs(cpuMs)} is CPU and ${formatMs(writeWaitMs)} write wait`;
    if (writeDelayMs > 0 && (writeWaitMs ?? Infinity) > cpuMs) {
      return {
        message: `${opening}; ${rest ? `${rest}, with` : 'the rest may well be'} writes delayed by ${formatMs(writeDelayMs)}, so try them undelayed.`,
        next: { label: 'Run without write delay', conditions: { writeDelaysMs: [0] } },
      };
    }
    return {
      message: `${opening}; ${rest ? `${rest}, and ` : ''}a profile will show what is left.`,
      next: nextProfile(evidence),
    };
  },

  'readahead-hides-gain'({ directIo, cache, base, measuredReadLatencyMs: latencyMs, tested, ioMethod }) {
    const { reads = 0, readBytes = 0, ioTimeMs = 0 } = base;
    const readsSingleBlocks = reads >= 200 && readBytes / reads < 16_384;
    if (directIo || cache !== 'cold' || !readsSingleBlocks) return undefined;
    if (latencyMs === null || ioTimeMs / reads > latencyMs / 4) return undefined;
    const needsBuffers = adviceOf(tested, ioMethod) === 'own';
    return {
      message: `The base's ${formatNumber(reads)} reads took ${formatMs(ioTimeMs / reads)} each on a disk that needs ${formatMs(latencyMs)}, so the kernel is already reading ahead for it; try ${needsBuffers ? '' : 'direct I/O or '}a sparser pattern.`,
      next: needsBuffers ? undefined : { label: 'Run with direct I/O', conditions: { directIo: [true] } },
    };
  },

  'cpu-changed'(evidence) {
    const { base, patch, estimate, metrics, samples, repeats, pairs, confidence } = evidence;
    if (metrics.elapsed.verdict !== 'no-change' && Math.abs(Math.log(estimate)) > 0.03) return undefined;
    const [before, after] = [cpuOf(base), cpuOf(patch)];
    // A worker's CPU comes in ticks of 10 ms. One pair has no interval, so its difference must be a large one.
    const changeMs = Math.abs(after - before);
    if (changeMs * repeats < (pairs > 1 ? 30 : 5000) || changeMs < before * 0.05) return undefined;
    const { low, high } = ratioInterval(
      samples.base.map((sample, index) => (cpuOf(sample) || 1) / (cpuOf(samples.patch[index]) || 1)),
      1 - confidence,
    );
    if (low !== null && high !== null && low <= 1 && high >= 1) return undefined;
    return {
      message: `Elapsed time is level, but the server's CPU went from ${formatMs(before)} to ${formatMs(after)}, which waiting hides; try a warm cache and no delay.`,
      next: {
        label: 'Run without I/O wait',
        conditions: { caches: ['warm'], directIo: [false], readDelaysMs: [0], writeDelaysMs: [0] },
      },
    };
  },

  'instructions-disagree'(evidence) {
    const {
      metrics: { instructions, elapsed },
      pairs,
    } = evidence;
    if (!instructions || !elapsed || pairs < 2) return undefined;
    const [counted, timed] = [instructions.verdict, elapsed.verdict];
    const change = instructions.ratio.estimate ?? Infinity;
    // A small change in instructions and none that can be seen in time go together well enough.
    const isAtOdds = change < (elapsed.ratio.low ?? 0) || change > (elapsed.ratio.high ?? Infinity);
    if (counted === timed || [counted, timed].includes('inconclusive') || !isAtOdds) return undefined;
    const cause =
      timed === 'no-change'
        ? 'so the instructions in question cost little, or waiting hides them'
        : 'so the time comes from what a count cannot see: cache misses, branches, the kernel or waiting';
    return {
      message: `Instructions changed by ${formatChange(change)} but elapsed time by ${formatChange(elapsed.ratio.estimate ?? 1)}, ${cause}; go by the time.`,
      next: timed === 'no-change' ? undefined : nextProfile(evidence),
    };
  },

  'layout-noise'(evidence) {
    const { timing, estimate, metrics, isCpuBound, tested, sampling } = evidence;
    if (sampling?.layouts === 'varied' || sampling?.layouts === 'same') return undefined;
    const change = Math.abs(Math.log(estimate));
    const differs = isChange(timing) && mayBeLayout(metrics.elapsed);
    if (!differs || !isCpuBound || tested.changes.length === 0) return undefined;
    return {
      message: `A CPU-bound difference of ${formatPercent(change)} between two binaries can come from code layout alone; see if it survives another alignment.`,
      next: {
        label: 'Run with other alignment',
        conditions: withMesonOptions(evidence.plan.conditions, '-Dc_args=-falign-functions=64'),
      },
    };
  },
};

function readWaitOf({ breakdown, ioTimeMs, elapsedMs = 0 }: SideSummary): number | undefined {
  return breakdown?.readWaitMs ?? (ioTimeMs === undefined ? undefined : Math.min(ioTimeMs, elapsedMs));
}

function cpuOf(side: Pick<SideSummary, 'userCpuMs' | 'systemCpuMs'> | undefined): number {
  return (side?.userCpuMs ?? 0) + (side?.systemCpuMs ?? 0);
}

function nextProfile({ profileShifts }: Evidence): NextRun | undefined {
  return profileShifts ? undefined : PROFILE;
}
