import { unique } from '../../model/collections';
import { formatBytes, formatPercent, plural } from '../../model/format';
import { agreement } from '../pairs';
import { isNotReached } from '../reach';
import type { Checks } from './evidence';

const FIELDS = { resultDigest: "the measured statements' rows", checkDigest: 'the @check rows' } as const;
const fields = Object.keys(FIELDS) as (keyof typeof FIELDS)[];

/** Did both sides do the same job, and did it involve the patch? */
export const sameJobChecks: Checks = {
  'results-differ'({ samples, side, pairs, tested }) {
    const field = fields.find((each) => agreement(samples, each) === 'different');
    if (!field) return undefined;
    const count = samples.patch.filter((sample) => sample[field] !== samples.base[0]?.[field]).length;
    const doubt =
      pairs < 2
        ? ', or take a second pair to see if the base agrees with itself'
        : tested.ownData
          ? ', and see that @setup loads the same data each time'
          : '';
    return {
      message: `In ${count} of ${plural(pairs, 'pair')}, ${FIELDS[field]} on "${side}" differ from the base's, so the times are of different jobs; run the workload in psql on both builds${doubt}.`,
      next: pairs < 2 ? { label: 'Add samples', addPairs: 2 } : undefined,
    };
  },

  'not-reached'({ tested, hunks, workload, plan }) {
    if (!isNotReached(tested, hunks)) return undefined;
    const lines = hunks.flatMap(({ counts }) => Object.keys(counts)).length;
    const others = plan.reachingWorkloads.filter(
      (name) => name !== workload && !name.endsWith(`/${workload}.sql`),
    );
    const functions = unique(hunks.flatMap((hunk) => hunk.functions));
    const cause =
      functions.length === 0
        ? 'The patch changes no executable line of the server'
        : `${workload} ran none of the patch's ${plural(lines, 'changed executable line')}`;
    const remedy =
      others.length > 0
        ? `try ${others.join(', ')}`
        : functions.length > 0
          ? `write a workload that calls ${functions.slice(0, 3).join(' or ')}`
          : 'check that it is the patch you meant';
    return {
      message: `${cause}, so this says nothing about it; ${remedy}.`,
      next: others.length > 0 ? { label: 'Run what reaches it', workloads: others } : undefined,
    };
  },

  'plans-differ'({ samples, side }) {
    if (agreement(samples, 'planShape') !== 'different') return undefined;
    const before = samples.base[0]?.planShape;
    const after = samples.patch.find(({ planShape }) => planShape !== before)?.planShape;
    const brief = (shape = 'none'): string => (shape.length > 150 ? `${shape.slice(0, 150)}…` : shape);
    return {
      message: `The base's plan is "${brief(before)}" and that of "${side}" is "${brief(after)}", so this compares plans; if that is not the point, fix the plan with SET in @before.`,
    };
  },

  'results-unstable'({ samples, pairs }) {
    const field = fields.find((each) => agreement(samples, each) === 'unstable');
    if (!field) return undefined;
    const count = unique(samples.base.map((sample) => sample[field])).length;
    return {
      message: `In ${pairs} samples the base itself gave ${count} versions of ${FIELDS[field]}, so a wrong result would go unseen there; leave times and other changing values out of them.`,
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

  'unequal-work'({ samples, side }) {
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
