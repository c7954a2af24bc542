/** What changes the conclusions that a reader of a reply may draw. The remedies are for whoever made the run. */
import { groupBy, unique } from '../model/collections';
import { commitsOf, isNoiseOnly } from '../model/facts';
import { FINDINGS } from '../model/findings';
import { abridge, cut } from '../model/format';
import type { Comparison, Result } from '../model/result';
import { labelOf } from './cases';
import { needsLatencyCurve } from './disk';
import type { Forms } from './fitting';
import { verbatim, WIDTH, wrap } from './plain-text';
import { briefContentionText, briefScalingText, contentionText } from './sustained';

const OF_WRONG_RESULTS = ['results-differ', 'data-damaged'];

export function caveatForms(result: Result): Forms {
  const scaling = result.comparisons.map(briefScalingText).find(Boolean);
  const shared = [...runCaveats(result), ...findingCaveats(result)];
  const linesOf = (...texts: (string | undefined)[]): string[] => {
    const all = [...shared, ...texts].filter(Boolean);
    return all.length > 0 ? wrap(`Caveats: ${all.join('; ')}.`) : [];
  };
  return [linesOf(scaling, contentionText(result)), linesOf(scaling, briefContentionText(result))];
}

function runCaveats(result: Result): (string | false)[] {
  const { status, plan, comparisons, exercised, outcome } = result;
  const early = commitsOf(plan).slice(0, -1);
  // An outcome that is unknown gives its own reasons, and a loss stands whatever else did not run.
  const isCredited = ['faster', 'trade-off'].includes(outcome);
  const partly = exercised.filter(
    ({ side, hunksReached, hunksChanged }) => hunksReached < hunksChanged && !early.includes(side),
  );
  return [
    status !== 'complete' &&
      `the run ${status === 'failed' ? 'failed' : `is ${status}`}, so these are the figures so far`,
    isNoiseOnly(plan) && 'this is the base against itself',
    ...(isCredited ? partly : []).map(
      ({ side, hunksReached, hunksChanged }) =>
        `${hunksReached} of ${hunksChanged} changed hunks${plan.sides.length > 2 ? ` of ${side}` : ''} are known to have run`,
    ),
    isCredited &&
      exercised.length === 0 &&
      plan.sides.some(({ changes }) => changes.length > 0) &&
      comparisons.every(({ reach }) => reach === 'unknown') &&
      'whether the changed code ran is not known',
    needsLatencyCurve(result) && 'simulated latency with no limit on requests in flight flatters prefetching',
  ];
}

function findingCaveats({ comparisons, plan }: Result): string[] {
  const all = comparisons.flatMap((comparison) =>
    comparison.findings
      .filter(({ code }) => !(comparison.isInvalid && OF_WRONG_RESULTS.includes(code)))
      .map((finding) => ({ ...finding, comparison })),
  );
  function whereOf(own: Comparison[]): string {
    if (own.length === comparisons.length) return '';
    const sides = unique(own.map(({ side }) => side));
    const isBySide = comparisons.every((each) => own.includes(each) || !sides.includes(each.side));
    if (isBySide) return ` (${abridge(sides, 2)})`;
    const label = labelOf(plan, own[0] as Comparison);
    return own.length === 1 && label.length <= WIDTH / 2
      ? ` (${label})`
      : ` (in ${own.length} of ${comparisons.length})`;
  }
  return [...groupBy(all, ({ code }) => code)].flatMap(([code, own]) => {
    const { inBrief: text = own[0]?.message.replace(/\.$/, '') } = FINDINGS[code] ?? {};
    return text ? text + whereOf(own.map(({ comparison }) => comparison)) : [];
  });
}

/** What is wrong with the worst of the results that are. */
export function differenceForms({ comparisons, plan }: Result): Forms {
  const wrong = comparisons.find(({ isInvalid }) => isInvalid);
  const damage = wrong?.findings.find(({ code }) => code === 'data-damaged')?.message;
  if (damage) return [4, 2].map((lines) => wrap(cut(damage, lines * (WIDTH - 8)), '', ''));
  const { diff: [place, ...rows] = [] } = wrong?.findings.find(({ code }) => code === 'results-differ') ?? {};
  if (!wrong || !place) return [[]];
  const linesOf = (some: string[]): string[] => [
    ...wrap(
      `Rows of the base (-) and of "${wrong.side}" (+)${plan.cases.length > 1 ? ` on ${labelOf(plan, wrong, false)}` : ''}, from${place}`,
    ),
    ...some.map((row) => cut(verbatim(`  ${row}`), WIDTH)),
  ];
  return [linesOf(rows), linesOf(rows.filter((row, index) => row[0] !== rows[index - 1]?.[0])), []];
}
