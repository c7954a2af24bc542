import { formatDuration, plural } from '../model/format';
import type { Plan } from '../model/plan';

export function planSummary(
  plan: Plan,
  { leastSeconds, mostSeconds }: { leastSeconds: number; mostSeconds: number },
): string {
  const { cases, matrixSize, shard, sides, conditions } = plan;
  const scope =
    plural(cases.length, 'case') + (shard ? ` of ${matrixSize} (shard ${shard.index}/${shard.count})` : '');
  if (cases.length === 0) return `${scope}.`;
  const time = conditions.reps
    ? `${plural(conditions.reps, 'pair')} each: roughly ${formatDuration(leastSeconds)}`
    : `until decided: roughly ${formatDuration(leastSeconds)} if the result is clear, at most ${formatDuration(mostSeconds)}`;
  return `${scope} on ${sides.length} sides, ${time}, plus any building and loading.`;
}
