/** What a reply says of the metrics that do not lead, and of where the cost lies. */
import { minBy, maxBy } from 'es-toolkit';
import { isChange } from '../analysis/leading';
import { groupBy, unique } from '../model/collections';
import { cut } from '../model/format';
import type { JudgedName } from '../model/metrics';
import type { Comparison, MetricComparison, Result } from '../model/result';
import { labelOf } from './cases';
import type { Forms } from './fitting';
import { amountsText, instructionRows, judgedMetrics, metricTitle, newsIn, profileRows } from './metrics';
import { verbatim, WIDTH, wrap } from './plain-text';
import { boundsText, changeText } from './wording';

interface Moved {
  comparison: Comparison;
  name: JudgedName;
  compared: MetricComparison;
}

/** Those that a user would mind, and those that were asked for. No loss is left out for want of room. */
export function movedForms({ comparisons, plan }: Result): Forms {
  const moved = comparisons.flatMap((comparison) => {
    const { losses, gains } = comparison;
    const told = [...newsIn(losses), ...newsIn(gains), 'instructions', 'program_cpu'];
    return judgedMetrics(comparison)
      .slice(1)
      .flatMap(([name, compared]) =>
        told.includes(name) && isChange(compared.verdict) ? { comparison, name, compared } : [],
      );
  });
  const sideOf = ({ comparison }: Moved): string => (plan.sides.length > 2 ? `${comparison.side}: ` : '');
  const headOf = (each: Moved): string =>
    `${metricTitle(each.name, each.comparison)} ${each.compared.verdict}`;
  function describe(same: Moved[]): string {
    const [first] = same as [Moved];
    const { comparison, compared } = first;
    const head = sideOf(first) + headOf(first);
    if (same.length === 1) {
      const bounds = boundsText(compared);
      const where = plan.cases.length > 1 ? ` on ${labelOf(plan, comparison, false)}` : '';
      return `${head}${where}: ${amountsText(compared).join('→')}, ${changeText(compared)}${bounds ? ` (${bounds})` : ''}`;
    }
    const size = ({ compared: { ratio } }: Moved): number => Math.abs(Math.log(ratio.estimate ?? Infinity));
    return `${head} in ${same.length} of ${plan.cases.length} cases; the most is ${changeText((maxBy(same, size) ?? first).compared)}`;
  }
  const lines = (some: Moved[]): string[] =>
    [...groupBy(some, (each) => sideOf(each) + headOf(each)).values()].flatMap((same) =>
      wrap(describe(same)),
    );
  const losses = moved.filter(({ comparison, name }) => comparison.losses.includes(name));
  const names = unique(losses.map(({ name, comparison }) => metricTitle(name, comparison)));
  const sides = unique(losses.map(({ comparison }) => comparison.side));
  const whose = sides.length === plan.sides.length - 1 ? 'every side' : sides.join(', ');
  const brief = `Worse in ${names.join(names.length > 1 && sides.length > 1 ? ' or ' : ', ')}${plan.sides.length > 2 ? `: ${whose}` : ''}.`;
  const forms = [lines(moved), lines(losses), ...(losses.length > 0 ? [wrap(brief)] : [])];
  return forms.slice(0, forms.indexOf(minBy(forms, ({ length }) => length) ?? []) + 1);
}

/** For each side, in its worst case that was profiled or counted: the function whose own cost changed most. */
export function costLines({ comparisons, plan }: Result): string[] {
  return plan.sides.flatMap(({ name: side }) =>
    Object.entries({ CPU: profileRows, instructions: instructionRows }).flatMap(([what, rowsOf]) => {
      const worst = comparisons.find((each) => each.side === side && rowsOf(each).length > 0);
      if (!worst) return [];
      const [name = '', ...amounts] = rowsOf(worst)[0] ?? [];
      const label = plan.cases.length > 1 || plan.sides.length > 2 ? `${labelOf(plan, worst)}: ` : '';
      return wrap(verbatim(`${label}own ${what} of ${cut(name, WIDTH / 2)}(): ${amounts.join('→')}`));
    }),
  );
}
