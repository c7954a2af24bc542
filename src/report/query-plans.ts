/** The words for a comparison of query plans. */
import textTable from 'text-table';
import { findFor } from '../analysis/explored';
import { excerpts, firstDifference, type Plans } from '../analysis/plan-lines';
import { changesOf, ratioOf, timeRatioOf, worstChangeIn } from '../analysis/query-plans';
import { formatMs, formatNumber, formatRatio, queriesText } from '../model/format';
import type { PlanChange, PlanCounts, PlanLine } from '../model/query-plans';
import type { Result } from '../model/result';
import { verbatim, WIDTH, wrap } from './plain-text';

const [MOST_GROUPS, MOST_PLAN_LINES] = [5, 12];

export function planCountsText({ queries, changed, better, worse }: PlanCounts): string {
  const sorted = changed > 0 ? `: ${worse} worse, ${better} better` : '';
  return `${changed || 'none'} of ${queriesText(queries)} changed${sorted}`;
}

export function plansText(counts: PlanCounts, hasCode: boolean): string {
  const { estimates, reaching, suspects } = counts;
  return [
    planCountsText(counts),
    estimates.worse + estimates.better > 0 &&
      `estimates are worse in ${estimates.worse} and better in ${estimates.better}`,
    suspects > 0 && `${suspects} failed or gave other rows`,
    hasCode && `${reaching || 'none'} ran the changed lines`,
  ]
    .filter(Boolean)
    .join('; ');
}

/** "4.20x the time", or by the counts if it was not timed. */
export function changeText(change: PlanChange): string {
  const isTimed = timeRatioOf(change) !== undefined;
  const bound = isTimed ? '' : change.patch.isStopped ? 'over ' : change.base.isStopped ? 'under ' : '';
  return `${bound}${formatRatio(ratioOf(change))} the ${isTimed ? 'time' : 'work'}`;
}

export function changeSentence(change: PlanChange): string {
  const { name, kind, base, patch, edge } = change;
  const times = base.ms && patch.ms ? ` (${formatMs(base.ms)}→${formatMs(patch.ms)})` : '';
  const flip = (value?: number): string => (value === undefined ? 'nowhere' : `at ${value}`);
  const flips = edge
    ? ` Along its constant, the plan flips ${flip(edge.base)} on the base and ${flip(edge.patch)} with the patch.`
    : '';
  return `${name}: ${kind}, ${changeText(change)}${times}.${flips}`;
}

export const GROUP_HEADS = ['Change', 'Queries', 'Worse', 'Better', 'Worst', 'Best'];

/** The last two are ratios of times. */
export function groupRows(result: Result): string[][] {
  const changes = changesOf(result);
  function ratioText(name?: string): string {
    const ratio = changes.flatMap((each) => (each.name === name ? (timeRatioOf(each) ?? []) : []))[0];
    return ratio ? formatRatio(ratio) : '';
  }
  return (result.plans?.groups ?? []).map(({ kind, queries, worse, better, worst, best }) => [
    kind,
    ...[queries, worse, better].map(String),
    ...[worst, best].map(ratioText),
  ]);
}

export function figuresOf({ cost, rows, actual }: PlanLine): string {
  if (cost === undefined) return '';
  return `cost ${formatNumber(cost)}, rows ${rows}${actual === undefined ? '' : `, actual ${formatNumber(actual)}`}`;
}

/** The first node that differs is marked, and has its figures. */
export function bothPlansLines(whole: Plans, side: string): string[] {
  const plans = excerpts(whole, MOST_PLAN_LINES);
  const places = firstDifference(whole);
  return plans.flatMap((plan, index) => {
    const first = whole[index]?.[places[index] ?? 0];
    const at = plan.findIndex(
      ({ text, cost, rows }) =>
        first?.text.startsWith(text.slice(0, -1)) && cost === first.cost && rows === first.rows,
    );
    return [
      `${index === 0 ? 'base' : side}:`,
      ...plan.flatMap((line, place) => {
        // A third of EXPLAIN's indent, for the width of a mail.
        const indent = ' '.repeat(Math.ceil(line.text.search(/\S/) / 3));
        const text = verbatim(
          `${place === at ? '>' : ' '} ${indent}${line.text.trim().replace('->  ', '-> ')}`,
        );
        const figures = place === at && figuresOf(line) ? [`>   ${indent} (${figuresOf(line)})`] : [];
        return [text.length > WIDTH ? `${text.slice(0, WIDTH - 1)}…` : text, ...figures];
      }),
    ];
  });
}

/** The largest groups, and the worst query with both plans. That of a confirmed loss has been shown as a script. */
export function planBlocks(result: Result): string[][] {
  const rows = groupRows(result);
  const shown = rows.slice(0, MOST_GROUPS).map(([kind = '', ...rest]) => [kind.slice(0, 38), ...rest]);
  const table = textTable([GROUP_HEADS, ...shown], { align: ['l', 'r', 'r', 'r', 'r', 'r'], hsep: ' ' });
  const more = rows.length > MOST_GROUPS ? [`and ${rows.length - MOST_GROUPS} more kinds of change`] : [];
  return [rows.length > 0 ? [...table.split('\n').map(verbatim), ...more] : [], worstLines(result)];
}

function worstLines(result: Result): string[] {
  const found = result.comparisons.filter(
    ({ plans, workload }) => plans && (result.plans ?? findFor(result, workload)),
  );
  const lost = found.find(({ losses, isInvalid }) => isInvalid || losses.length > 0);
  const change = lost ? undefined : worstChangeIn(changesOf(result));
  if (change) {
    return [
      ...wrap(`The worst is ${changeSentence(change)}`, '', ''),
      ...wrap(change.sql, '  ', '  '),
      ...bothPlansLines([change.base.plan, change.patch.plan], 'patch'),
    ];
  }
  const { plans, workload, query, side = '' } = lost ?? found.at(-1) ?? {};
  return plans
    ? [...wrap(`The plans of ${query ?? workload}:`), ...bothPlansLines([plans.base, plans.patch], side)]
    : [];
}
