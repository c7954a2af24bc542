import { sum } from '../../model/collections';
import { formatBytes, formatMs, formatPercent, plural } from '../../model/format';
import { adviceOf, isOnTarget } from '../../model/io';
import { judgedMetric } from '../../model/metrics';
import { withMesonOptions } from '../../model/options';
import type { NextRun } from '../../model/result';
import { gainOf, leadingVerdict } from '../leading';
import { logDeviation } from '../statistics';
import { FIRST_STOP, nextStop } from '../stops';
import type { Checks } from './evidence';

const ON_FUSE: NextRun = { label: 'Run on the FUSE disk', conditions: { disk: 'fuse' } };

/** Was it measured under the conditions that the report states, and well enough? */
export const conditionChecks: Checks = {
  'assert-build'({ assertingSides, plan }) {
    if (assertingSides.length === 0) return undefined;
    return {
      message: `Assertions are on in ${assertingSides.join(' and ')}, and their checks can outweigh the patch; build with -Dcassert=false.`,
      next: {
        label: 'Run without assertions',
        conditions: withMesonOptions(plan.conditions, '-Dcassert=false'),
      },
    };
  },

  'delay-off-target'({
    readDelayMs,
    writeDelayMs,
    measuredReadLatencyMs,
    measuredWriteLatencyMs,
    disk,
    diskProfile,
  }) {
    if (disk === undefined || diskProfile) return undefined;
    const kinds = [
      ['read', readDelayMs, measuredReadLatencyMs],
      ['write', writeDelayMs, measuredWriteLatencyMs],
    ] as const;
    // A table of three arguments makes dm-delay hold back writes too, unasked.
    const misses = kinds
      .filter(([kind, askedMs, measuredMs]) =>
        askedMs > 0
          ? measuredMs === null || !isOnTarget(askedMs, measuredMs)
          : kind === 'write' && readDelayMs > 0 && (measuredMs ?? 0) > Math.max(1, readDelayMs * 0.9),
      )
      .map(
        ([kind, askedMs, measuredMs]) =>
          `a ${kind} ${measuredMs === null ? 'could not be timed' : `takes ${formatMs(measuredMs)}`} where ${formatMs(askedMs)} was asked for`,
      );
    if (misses.length === 0) return undefined;
    const remedy =
      disk === 'fuse'
        ? 'quote the measured figure, or try again on a quieter machine'
        : 'quote the measured figure, or use the FUSE disk';
    return {
      message: `On this disk ${misses.join(', and ')}; ${remedy}.`,
      next: disk === 'fuse' ? undefined : ON_FUSE,
    };
  },

  'cache-not-cold'({ cache, samples, base, patch, side, directIo, isInMemory }) {
    if (cache !== 'cold') return undefined;
    const cachedBlocks = Math.max(
      ...[...samples.base, ...samples.patch].map((sample) => sample.cachedBlocks ?? 0),
    );
    if (cachedBlocks > 0) {
      return {
        message: `${plural(cachedBlocks, 'block')} of the workload stayed in shared buffers after @before, so the cache was not cold; move that work to @setup.`,
      };
    }
    if (isInMemory) {
      return {
        message: 'The data is on a file system in memory, so no read was cold; put it on a disk.',
        next: ON_FUSE,
      };
    }
    for (const [name, { readBytes = 0, deviceReadBytes = Infinity }] of [
      ['The base', base],
      [`"${side}"`, patch],
    ] as const) {
      if (readBytes < 2 ** 21 || deviceReadBytes > readBytes / 10) continue;
      return {
        message: `${name} read ${formatBytes(readBytes)}, but only ${formatBytes(deviceReadBytes)} came from the device, so a cache served the rest; use direct I/O on a delayed disk.`,
        next: directIo ? undefined : { label: 'Run with direct I/O', conditions: { directIo: [true] } },
      };
    }
    return undefined;
  },

  'cold-unchecked'({ cache, base, isInMemory }) {
    if (cache !== 'cold' || isInMemory || !base.readBytes || base.deviceReadBytes !== undefined) {
      return undefined;
    }
    return {
      message:
        'The kernel counts no device reads for this file system, as for btrfs, ZFS, NFS and overlayfs, so a cache of its own may have served what is labelled cold; use a delayed disk, or ext4 or XFS.',
      next: ON_FUSE,
    };
  },

  'prefetch-off'({ tested, ioMethod, directIo, cache }) {
    const advice = adviceOf(tested, ioMethod);
    const isDirect = tested.settings.debug_io_direct?.includes('data') ?? directIo;
    if (!advice || !isDirect || cache !== 'cold') return undefined;
    return {
      message:
        advice === 'own'
          ? 'Direct I/O turns off PrefetchBuffer() and all other advice to the kernel, which this patch has to do with, so that part of it cannot show here; use buffered I/O.'
          : 'With synchronous direct I/O a read stream cannot read ahead, so only its combining of reads can show here; see buffered I/O too.',
      next: { label: 'Run with buffered I/O', conditions: { directIo: [false] } },
    };
  },

  'checkpoint-during-sample'({ samples, pairs, durationSeconds }) {
    const count = [...samples.base, ...samples.patch].filter(({ checkpoints }) => checkpoints).length;
    if (count === 0 || durationSeconds) return undefined;
    return {
      message: `A checkpoint began during ${count} of ${pairs * 2} samples and added its writes to them; unless the workload asks for it, raise max_wal_size and checkpoint_timeout.`,
      next: {
        label: 'Run without checkpoints',
        conditions: { settings: { max_wal_size: ['100GB'], checkpoint_timeout: ['1d'] } },
      },
    };
  },

  'noisy-machine'({ samples, timing: verdict, pairs, tested, sampling }) {
    const all = [...samples.base, ...samples.patch];
    const foreignMs = sum(all.map(({ foreignCpuMs = 0, repeats }) => foreignCpuMs * repeats));
    const share = foreignMs / sum(all.map(({ elapsedMs, repeats }) => elapsedMs * repeats));
    const scatter = pairs >= FIRST_STOP && verdict === 'inconclusive' ? logDeviation(samples.ratios) : 0;
    // On a pinned core, the time that other work takes is measured and left out.
    const isBusy = foreignMs > 300 && share > 0.3 && (!sampling?.isPinned || verdict === 'inconclusive');
    if (!isBusy && scatter < 0.1) return undefined;
    const cause = isBusy
      ? `Other work took ${formatPercent(share)} of a core while samples were timed`
      : `The pairs' ratios scatter by ${formatPercent(scatter)}`;
    return {
      message: `${cause}; stop other programs, and see what the base gives against itself.`,
      next: tested.changes.length > 0 ? { label: 'Run base against base', noise: true } : undefined,
    };
  },

  'too-short'({ baseMs, repeats, cache }) {
    if (baseMs * repeats >= 2) return undefined;
    return {
      message: `A sample lasts only ${formatMs(baseMs * repeats)}, and is repeated only if it writes nothing and the cache is warm; use a warm cache, @repeat or a larger size.`,
      next:
        cache === 'cold' ? { label: 'Run with a warm cache', conditions: { caches: ['warm'] } } : undefined,
    };
  },

  'too-few-samples'(evidence) {
    const { pairs, final, metric, reach, results, timing, losses } = evidence;
    // More pairs would change nothing that it is reported for.
    if (evidence.durationSeconds && losses.length > 0) return undefined;
    const verdict = metric === 'elapsed' ? timing : leadingVerdict(evidence);
    const isDecided = (pairs > 1 && verdict !== 'inconclusive') || judgedMetric(metric).isApart;
    if (!final || reach === 'not-reached' || results.difference || results.damage || isDecided) {
      return undefined;
    }
    const { low } = gainOf(evidence);
    const loss = metric === 'elapsed' ? 'slowdown' : 'loss';
    const addPairs = nextStop(Math.ceil(pairs * 1.5)) - pairs;
    const cause =
      low === null
        ? 'One pair cannot tell a difference from noise'
        : `${pairs} pairs cannot tell a difference from noise, nor rule out ${low < 0.1 ? `a tenfold ${loss}` : `a ${loss} of ${formatPercent(1 / low - 1)}`}`;
    return { message: `${cause}; add ${addPairs} more.`, next: { label: 'Add samples', addPairs } };
  },
};
