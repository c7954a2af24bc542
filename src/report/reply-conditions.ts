/** A reply's three lines of conditions. What is not as usual is always there, and the rest as far as it fits. */
import { axesOf, type AxisName } from '../model/axes';
import { groupBy, unique } from '../model/collections';
import { factsOf, lastFact } from '../model/facts';
import { cut, formatMs, formatSettings, plural } from '../model/format';
import type { Plan } from '../model/plan';
import type { Comparison, Result } from '../model/result';
import { isSwept } from '../model/sweep';
import { labelParts } from './cases';
import { isSimulated } from './disk';
import { wrap } from './plain-text';

const LONGEST_NAME = 24;
const PAIRINGS = {
  fresh: 'a fresh server for each sample',
  'in-turn': 'sides in turns',
  'at-once': 'sides at once on one core',
};

export function conditionLines(result: Result, mostLines: number): string[] {
  const { plan, comparisons } = result;
  const servers = factsOf(result, 'server');
  const machines = factsOf(result, 'machine').map(({ machine }) => machine);
  const { compiler = '', mesonOptions = [] } = lastFact(result, 'build')?.build ?? {};
  const alike = (textOf: (each: Comparison) => string | false | undefined): string[] => {
    const [text, ...others] = unique(comparisons.map(textOf));
    return text && others.length === 0 ? [text] : [];
  };
  const pairs = comparisons.map((each) => each.pairs);
  const count = unique([Math.min(...pairs), Math.max(...pairs)]).join(' to ');
  // With the rank in which each gives way. Those of rank 0 never do.
  const items: [number, string[]][] = [
    [1, unique(servers.map(({ version }) => `PostgreSQL ${version}`))],
    [6, /^.*?\d+\.\d\S*/.exec(compiler.replace(/ \(.*?\)/, '')) ?? []],
    [4, mesonOptions.flatMap((option) => /^-Dbuildtype=(.*)/.exec(option)?.[1] ?? [])],
    [0, plan.conditions.mesonOptions ?? []],
    [0, plan.common ? [`every side with "${cut(plan.common.subject, 40)}"`] : []],
    [0, sideSettings(plan)],
    [0, unusual(result)],
    [3, alike(({ cache }) => cache === 'warm' && 'warm cache')],
    [5, alike(({ loadedRows }) => !!loadedRows && plural(loadedRows, 'row'))],
    [
      3,
      servers.length > 0 && servers.every(({ settings }) => settings.autovacuum === 'off')
        ? ['autovacuum off']
        : [],
    ],
    [0, pairs.length > 0 ? [`${count} ${count === '1' ? 'pair' : 'pairs'}`] : []],
    [7, alike(({ sampling }) => sampling && PAIRINGS[sampling.method])],
    [2, unique(machines.map(({ cpu, cores }) => `${cpu} with ${plural(cores, 'core')}`))],
    [8, unique(machines.map(({ kernel }) => kernel))],
  ];
  for (let rank = items.length; ; rank--) {
    const texts = items.flatMap(([own, some]) => (own <= rank ? some : []));
    const lines = texts.length > 0 ? wrap(`Conditions: ${texts.join(', ')}.`) : [];
    if (lines.length <= mostLines || rank === 0) return lines;
  }
}

/** But for those that a side is named by. */
function sideSettings({ sides }: Plan): string[] {
  const all = sides.flatMap((side) =>
    formatSettings(side.settings).flatMap((text) =>
      isSwept(side) && side.name.includes(text) ? [] : { text, side },
    ),
  );
  return [...groupBy(all, ({ text }) => text)].map(([text, own]) =>
    own.length === sides.length - 1
      ? `${text} with the patch`
      : `${text} on ${own.map(({ side }) => side.name).join(' and ')}`,
  );
}

/** Of the cases, and not in their labels. Each says where it holds, unless that is everywhere. */
function unusual({ plan, comparisons }: Result): string[] {
  const all = comparisons.flatMap((comparison) => {
    const labels = labelParts(plan, comparison);
    const texts = axesOf(comparison)
      .filter(({ name }) => !isUsual(name, comparison, plan))
      .flatMap((axis) => {
        const own = axis.labels(comparison[axis.name]).filter((label) => !labels.includes(label));
        return own.length > 0 ? (axis.describe?.(comparison[axis.name]) ?? own) : [];
      });
    return [...texts, ...diskOf(comparison)].map((text) => ({ text, comparison }));
  });
  const conditions = [...groupBy(all, ({ text }) => text)].map(([text, some]) => {
    const own = some.map(({ comparison }) => comparison);
    const [first = '', second] = unique(own.map(({ workload }) => workload));
    const isWhole = comparisons.every((each) => own.includes(each) || each.workload !== first);
    const where =
      !second && isWhole && first.length <= LONGEST_NAME
        ? first
        : plural(unique(own.map(({ caseId }) => caseId)).length, 'case');
    return {
      text: text + (text.startsWith('simulated') ? latencyText(own) : ''),
      where: own.length === comparisons.length ? '' : ` for ${where}`,
      key: own.map(({ caseId }) => caseId).join(),
    };
  });
  return [...groupBy(conditions, ({ key, where }) => key + where).values()].map(
    (same) => same.map(({ text }) => text).join(same[0]?.where ? ' + ' : ', ') + same[0]?.where,
  );
}

function isUsual(
  axis: AxisName,
  { cache, checksums, directIo, isSized }: Comparison,
  { conditions }: Plan,
): boolean {
  const usual: Partial<Record<AxisName, boolean>> = {
    size: !isSized,
    checksums,
    cache: cache === 'warm',
    directIo: cache === 'warm' && !directIo,
    ioMethod: cache === 'warm' && !conditions.ioMethods,
    query: true,
  };
  return !!usual[axis];
}

function diskOf(comparison: Comparison): string[] {
  const { disk, diskProfile, readDelayMs, writeDelayMs, cache } = comparison;
  if (diskProfile) return [`simulated ${diskProfile.name} disk`];
  if (isSimulated(comparison) || (disk === 'workroot' && readDelayMs + writeDelayMs > 0)) {
    return ['simulated latency'];
  }
  return cache === 'cold' ? [disk === 'workroot' ? 'the WORKROOT disk' : 'local disk'] : [];
}

/** As it was measured. */
function latencyText(comparisons: Comparison[]): string {
  function range(what: string, latencies: (number | null)[]): string[] {
    const known = latencies.filter((ms) => ms !== null);
    const ends = [Math.min(...known), Math.max(...known)].map((ms) => formatMs(Number(ms.toFixed(2))));
    return known.length > 0 ? [`${what} ${unique(ends).join(' to ')}`] : [];
  }
  const figures = [
    ...range(
      'reads',
      comparisons.map((each) => each.measuredReadLatencyMs),
    ),
    ...range(
      'writes',
      comparisons.map((each) => (each.writeDelayMs > 0 ? each.measuredWriteLatencyMs : null)),
    ),
  ];
  return figures.length > 0 ? ` (${figures.join(', ')})` : '';
}
