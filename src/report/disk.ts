/** What reports say of the disk and its latency. */
import { gainIn } from '../analysis/leading';
import { groupBy, unique } from '../model/collections';
import { figuresOf } from '../model/delivery';
import { formatMs } from '../model/format';
import type { Comparison, Result } from '../model/result';
import { fullCaseLabel } from './cases';

export function isSimulated({ disk }: Comparison): boolean {
  return disk === 'fuse' || disk === 'dm-delay';
}

export function diskText(comparison: Comparison): string {
  const { disk, readDelayMs, writeDelayMs, measuredReadLatencyMs, measuredWriteLatencyMs } = comparison;
  const latency = (measuredMs: number | null, askedMs: number): string =>
    (measuredMs === null ? 'not measurable' : formatMs(Number(measuredMs.toFixed(2)))) +
    (askedMs > 0 || isSimulated(comparison) ? ` (${askedMs} asked)` : '');
  const kind = isSimulated(comparison)
    ? `simulated latency (${disk})`
    : disk === 'workroot'
      ? `the WORKROOT disk${readDelayMs + writeDelayMs > 0 ? ', simulated latency' : ''}`
      : 'local disk';
  const readahead =
    comparison.directIo || comparison.readaheadKb === undefined
      ? ''
      : `, readahead ${comparison.readaheadKb} kB`;
  const { diskProfile, delivered = {} } = comparison;
  if (diskProfile) {
    const figures = figuresOf(diskProfile, delivered).map(({ text }) => text);
    const source = diskProfile.source ? ` (${diskProfile.source})` : '';
    return `simulated ${diskProfile.name} disk${source}: ${figures.join(', ')}${readahead}`;
  }
  return `${kind}: reads ${latency(measuredReadLatencyMs, readDelayMs)}, writes ${latency(measuredWriteLatencyMs, writeDelayMs)}${readahead}`;
}

export const FLATTERY =
  'The latency is simulated, on a disk with no limit on requests in flight, which flatters prefetching.';
export const SIMULATION_CAVEAT = `${FLATTERY} For other disks, run with --read-delay 0,0.1,0.5,2 or --disk-profile cloud.`;

/** Whether a large gain stands alone, with no other latency beside it. */
export function needsLatencyCurve({ comparisons, plan }: Result): boolean {
  const delays = unique(plan.cases.map(({ readDelayMs }) => readDelayMs));
  return (
    delays.length === 1 &&
    !plan.cases.some(({ diskProfile }) => diskProfile) &&
    comparisons.some(
      (each) =>
        isSimulated(each) && each.readDelayMs > 0 && (gainIn(each.metrics.elapsed).estimate ?? 1) > 1.2,
    )
  );
}

/** Comparisons that differ only in the read delay, from the quickest disk to the slowest. */
export function latencyCurves({ comparisons }: Result): Comparison[][] {
  const curves = groupBy(comparisons, (each) => `${each.side} ${fullCaseLabel({ ...each, readDelayMs: 0 })}`);
  return [...curves.values()]
    .filter((curve) => curve.length > 1)
    .map((curve) => curve.sort((a, b) => a.readDelayMs - b.readDelayMs));
}
