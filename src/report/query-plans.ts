/** The words for a comparison of query plans. */
import textTable from 'text-table';
import { excerpts, firstDifference, kindOfChange, type Plans } from '../analysis/plan-lines';
import { changesOf, ratioOf, timeRatioOf, worstChangeIn } from '../analysis/query-plans';
import { cut, formatMs, formatNumber, formatTimes, queriesText } from '../model/format';
import type { PlanChange, PlanCounts, PlanLine } from '../model/query-plans';
import type { Comparison, Result } from '../model/result';
import { labelOf } from './cases';
import { verbatim, WIDTH, wrap } from './plain-text';

const MOST_PLAN_LINES = 40;

export function planCountsText({ queries, changed, better, worse }: PlanCounts): string {
  const sorted = changed > 0 ? `: ${worse} worse, ${better} better` : '';
  return `${changed || 'none'} of ${queriesText(queries)} changed${sorted}`;
}

export function plansLines({ plans, plan }: Result): [string, string][] {
  return plans
    ? [
        [
          'Plans',
          plansText(
            plans,
            plan.sides.some(({ changes }) => changes.length > 0),
          ),
        ],
      ]
    : [];
}

function plansText(counts: PlanCounts, hasCode: boolean): string {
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

/** "4.20x slower", or by the counts if it was not timed. */
export function changeText(change: PlanChange): string {
  const isTimed = timeRatioOf(change) !== undefined;
  if (isTimed) return formatTimes(ratioOf(change), 'slower', 'faster');
  const bound = change.patch.isStopped || change.base.isStopped ? 'over ' : '';
  return bound + formatTimes(ratioOf(change), 'more work', 'less work');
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
    return ratio ? formatTimes(ratio, 'slower', 'faster') : '';
  }
  return (result.plans?.groups ?? []).map(({ kind, queries, worse, better, worst, best }) => [
    kind,
    ...[queries, worse, better].map(String),
    ...[worst, best].map(ratioText),
  ]);
}

export function figuresOf({ cost, rows, actual, ms }: PlanLine): string {
  if (cost === undefined) return '';
  return `cost ${formatNumber(cost)}, rows ${rows}${actual === undefined ? '' : `, actual ${formatNumber(actual)}`}${ms === undefined ? '' : ` in ${formatMs(ms)}`}`;
}

/** The first node that differs is marked, and has its figures. With `hasAllFigures`, every node has. A plan of one line is that node. */
function bothPlansLines(whole: Plans, side: string, most: number, hasAllFigures = false): string[] {
  const places = firstDifference(whole);
  if (most === 1) {
    return whole.flatMap((plan, index) => {
      const line = plan[places[index] ?? 0] ?? { text: '' };
      const node = `${index === 0 ? 'base' : side}: ${cut(line.text.replace(/^\s*(->)?\s*/, ''), WIDTH / 2)}`;
      return wrap(figuresOf(line) ? `${node} (${figuresOf(line)})` : node, '  ', '    ');
    });
  }
  const plans = excerpts(whole, most);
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
        const start = `${place === at ? '>' : ' '} ${' '.repeat(Math.ceil(line.text.search(/\S/) / 3))}`;
        const text = start + line.text.trim().replace('->  ', '-> ');
        const figures = (place === at || hasAllFigures) && figuresOf(line);
        if (!figures) return text;
        return `${text}  (${figures})`.length <= WIDTH
          ? `${text}  (${figures})`
          : [text, `${start}   (${figures})`];
      }),
    ].map((line) => cut(verbatim(line), WIDTH));
  });
}

/** The largest groups. */
export function groupLines(result: Result, most: number): string[] {
  const rows = groupRows(result);
  if (rows.length === 0) return [];
  const shown = [GROUP_HEADS, ...rows.slice(0, most)];
  const figures = textTable(
    shown.map((row) => row.slice(1)),
    { align: ['r', 'r', 'r'], hsep: ' ' },
  ).split('\n');
  const room = WIDTH - 1 - Math.max(...figures.map(({ length }) => length));
  const kinds = shown.map(([kind = '']) => cut(kind.replace(' became ', ' → '), room));
  const width = Math.max(...kinds.map(({ length }) => length));
  return [
    ...kinds.map((kind, index) => verbatim(`${kind.padEnd(width)} ${figures[index]}`)),
    ...(rows.length > most ? [`and ${rows.length - most} more kinds of change`] : []),
  ];
}

/** Where no sample has confirmed a loss, the query that was timed worst, with `most` lines of each plan. */
function unconfirmedLines(result: Result, most: number): string[] {
  const change = lostByPlan(result) ? undefined : worstChangeIn(changesOf(result));
  if (!change) return [];
  const sentence = wrap(`The worst is ${changeSentence(change)}`, '', '');
  if (most === 0) return sentence;
  return [
    ...sentence,
    ...wrap(change.sql, '  ', '  '),
    ...bothPlansLines([change.base.plan, change.patch.plan], 'patch', most),
  ];
}

function lostByPlan({ comparisons }: Result): Comparison | undefined {
  return comparisons.find(({ plans, losses, isInvalid }) => plans && (isInvalid || losses.length > 0));
}

/** The one change of plan that matters most. With no room for the plans, it is only named. */
export function worstPlanLines(result: Result, most: number): string[] {
  const unconfirmed = unconfirmedLines(result, most);
  const chosen = lostByPlan(result) ?? result.comparisons.findLast(({ plans }) => plans);
  if (unconfirmed.length > 0 || !chosen?.plans) return unconfirmed;
  const plans: Plans = [chosen.plans.base, chosen.plans.patch];
  return [
    ...wrap(`Another plan for ${labelOf(result.plan, chosen)}: ${kindOfChange(plans)}`),
    ...(most > 0 ? bothPlansLines(plans, chosen.side, most) : []),
  ];
}

/** All that the full reports say of plans, but for those of each case. */
export function planBlocks(result: Result): string[][] {
  return [groupLines(result, Infinity), unconfirmedLines(result, MOST_PLAN_LINES)];
}

export function casePlanLines({ plans, side }: Comparison): string[] {
  return plans ? bothPlansLines([plans.base, plans.patch], side, MOST_PLAN_LINES, true) : [];
}
