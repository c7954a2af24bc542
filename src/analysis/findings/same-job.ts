import { structuredPatch } from 'diff';
import { unique } from '../../model/collections';
import { formatBytes, formatPercent, plural } from '../../model/format';
import { withMesonOptions } from '../../model/options';
import { PLANNER_CODE } from '../../model/query-plans';
import { agreement } from '../pairs';
import { isTooThin } from '../share';
import type { Checks } from './evidence';

const MOST_DIFF_LINES = 30;
const FIELDS = { resultDigest: "the measured statements' rows", checkDigest: 'the @check rows' } as const;

/** Did both sides do the same job, and did it involve the patch? */
export const sameJobChecks: Checks = {
  'results-differ'({ results: { difference }, side }) {
    if (!difference) return undefined;
    const { digest, count, executions, isProven, diff } = difference;
    const seen = `In ${count} of ${plural(executions, 'execution')}, ${FIELDS[digest]} on "${side}" differ from the base's`;
    return isProven
      ? {
          message: `${seen}, so the times are of different jobs; run the workload in psql on both builds.`,
          diff: diff?.length ? diff : undefined,
        }
      : {
          message: `${seen}. That is too few to tell a wrong result from one that varies by chance, so no gain is credited.`,
          next: { label: 'Add samples', addPairs: 4 },
        };
  },

  'data-damaged'({ results: { damage }, side }) {
    if (!damage) return undefined;
    return {
      message: `After the measured step, amcheck finds damage on "${side}" and none on the base: ${damage}`,
    };
  },

  'not-in-build'({ hunks, plan }) {
    const absent = hunks.flatMap(({ absent }) => absent ?? []);
    if (absent.length === 0) return undefined;
    const options = unique(absent.flatMap(({ option }) => option ?? []));
    const reasons = unique(absent.map(({ reason }) => reason));
    return {
      message: `The code of ${plural(absent.length, 'hunk')} is not in this build of the server: ${reasons.slice(0, 3).join('; ')}${reasons.length > 3 ? '; and more' : ''}.${options.length > 0 ? ` It needs ${options.join(' ')}.` : ''}`,
      next:
        options.length > 0
          ? { label: 'Build with it', conditions: withMesonOptions(plan.conditions, ...options) }
          : undefined,
    };
  },

  'not-reached'({ reach, hunks: all, workload, plan, metrics }) {
    if (reach !== 'not-reached') return undefined;
    const hunks = all.filter(({ absent }) => !absent);
    const lines = hunks.flatMap(({ counts, removedCounts = {} }) =>
      [counts, removedCounts].flatMap(Object.keys),
    ).length;
    const others = plan.reachingWorkloads.filter(
      (name) => name !== workload && !name.endsWith(`/${workload}.sql`),
    );
    const functions = unique(hunks.flatMap((hunk) => hunk.functions));
    const cause =
      functions.length === 0
        ? 'The patch changes no executable line of this server'
        : `${workload} ran none of the patch's ${lines > 0 ? plural(lines, 'changed executable line') : 'changed code'}`;
    const remedy =
      others.length > 0
        ? `try ${others.join(', ')}`
        : functions.length > 0
          ? `leave the workload to be searched for, or write one that calls ${functions.slice(0, 3).join(' or ')}`
          : 'check that it is the patch you meant';
    const meaning =
      metrics.elapsed.verdict === 'worse'
        ? 'so the loss comes from something else, such as code layout or what they did before the measured step'
        : 'so this says nothing about it';
    const isAllAbsent = functions.length === 0 && hunks.length < all.length;
    return {
      message: `${cause}, ${meaning}${isAllAbsent ? '' : `; ${remedy}`}.`,
      next:
        others.length > 0 && !isAllAbsent ? { label: 'Run what reaches it', workloads: others } : undefined,
    };
  },

  'thin-share'(evidence) {
    const { share = 0, timing, reach, workload, bandPercent } = evidence;
    if (timing !== 'no-change' || reach === 'not-reached' || !isTooThin(evidence)) return undefined;
    return {
      message: `The time is within ${bandPercent}%, but the changed functions are ${share < 0.001 ? 'under 0.1%' : `only ${formatPercent(share)}`} of ${workload}'s work, so it cannot tell whether they are slower; write a workload that spends its time in them.`,
    };
  },

  'from-a-test'({ plan, workload }) {
    const { origin } = plan.workloads.find(({ name, path }) => name === workload && !path) ?? {};
    if (!origin) return undefined;
    return {
      message: `This is one statement of ${origin}, on the test's own small data, where fixed costs weigh more than in use; save the workload and scale it up to see whether the change matters.`,
    };
  },

  'plans-differ'({ samples, side, planTexts, tested }) {
    // Another plan is what a patch to the planner is for, and the reports show both as its result.
    if (tested.changes.some(({ path }) => PLANNER_CODE.test(path))) return undefined;
    if (agreement(samples, 'planShape') !== 'different') return undefined;
    const before = samples.base[0]?.planShape;
    const after = samples.patch.find(({ planShape }) => planShape !== before)?.planShape;
    const [stored, own] = planTexts;
    // Only a side's first sample has its whole plan stored.
    const hasWhole = stored && own && stored !== own && samples.patch[0]?.planShape === after;
    const nodesOf = (shape = ''): string => shape.replace(/ > |; /g, '\n');
    return {
      message: `"${side}" has another plan than the base, so this compares plans; if that is not the point, fix the plan with SET in @before.`,
      diff: hasWhole ? diffOf(stored, own) : diffOf(nodesOf(before), nodesOf(after)),
    };
  },

  'results-unstable'({ results: { variation }, tested }) {
    if (!variation) return undefined;
    const { digest, versions, executions } = variation;
    return {
      message: `In ${executions} executions the base itself gave ${versions} versions of ${FIELDS[digest]}, so a wrong result would go unseen there; leave times and other changing values out of them${tested.ownData ? ', and out of @setup, which each side runs for itself' : ''}.`,
    };
  },

  'order-differs'({ samples, side }) {
    if (agreement(samples, 'orderDigest') !== 'different' || agreement(samples, 'resultDigest') !== 'same') {
      return undefined;
    }
    return {
      message: `"${side}" gave the same rows as the base in another order despite an ORDER BY, which is right only if they tie; order by a unique key to find out.`,
    };
  },

  'unequal-work'({ samples, side, durationSeconds }) {
    // What autovacuum reads depends on when it comes.
    if (durationSeconds) return undefined;
    for (const [name, taken] of [
      ['base', samples.base],
      [side, samples.patch],
    ] as const) {
      const amounts = taken.flatMap(({ readBytes }) => readBytes ?? []);
      const [least, most] = [Math.min(...amounts), Math.max(...amounts)];
      if (!(most - least > Math.max(0.05 * most, 2 ** 19))) continue;
      return {
        message: `Samples of "${name}" read between ${formatBytes(least)} and ${formatBytes(most)}, ${formatPercent(1 - least / most)} apart, so they were not the same job; look for randomness or outside state in the workload.`,
      };
    }
    return undefined;
  },
};

function diffOf(before: string, after: string): string[] {
  const { hunks } = structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', { context: 2 });
  const lines = hunks.flatMap((hunk) => [...(hunk.oldStart > 1 ? [' …'] : []), ...hunk.lines]);
  if (lines.length <= MOST_DIFF_LINES) return lines;
  // A long run of removed lines would otherwise leave no room for those that take their place.
  const seen: Record<string, number> = {};
  const shown = lines.filter(([sign = '']) => (seen[sign] = (seen[sign] ?? 0) + 1) <= MOST_DIFF_LINES / 3);
  return [...shown, ` … and ${lines.length - shown.length} more lines`];
}
