/** Reads EXPLAIN's text, and tells how two plans differ. */
import { zip } from 'es-toolkit';
import { sum } from '../model/collections';
import type { PlanLine } from '../model/query-plans';

export type Plans = [base: PlanLine[], patch: PlanLine[]];

const NODE = /^(.*?) {2}\(cost=[\d.]+\.\.([\d.]+) rows=(\d+) width=\d+\)(?: \(actual .*?rows=([\d.]+))?/;
/** These follow from the estimates, and are no other plan. */
const ESTIMATED = /^\s*(Planned Partitions|Estimates|JIT|Functions|Options|Storage|Query Identifier):/;
const LONGEST_LINE = 200;

export function readPlan(lines: string[]): PlanLine[] {
  return lines.flatMap((line) => {
    const [, text, cost, rows, actual] = NODE.exec(line) ?? [];
    if (text)
      return { text, cost: Number(cost), rows: Number(rows), actual: actual ? Number(actual) : undefined };
    return ESTIMATED.test(line) ? [] : { text: line };
  });
}

export function nodesOf(plan: PlanLine[]): PlanLine[] {
  return plan.filter(({ cost }) => cost !== undefined);
}

/** With the actual rows of its execution, and without the other lines that this adds. */
export function withActualRows(plan: PlanLine[], executed: PlanLine[]): PlanLine[] {
  const nodes = nodesOf(executed);
  if (!isSamePlan([nodesOf(plan), nodes])) return plan;
  return plan.map((line) => (line.cost === undefined ? line : { ...line, actual: nodes.shift()?.actual }));
}

export function isSamePlan([base, patch]: Plans): boolean {
  return base.length === patch.length && base.every(({ text }, index) => text === patch[index]?.text);
}

/** For plans that are the same. */
export function differIn(figure: 'rows' | 'cost', [base, patch]: Plans): boolean {
  return base.some((line, index) => line[figure] !== patch[index]?.[figure]);
}

/** In each plan, the line of the first node that differs. If all nodes are alike, the first line that does. */
export function firstDifference(plans: Plans): [number, number] {
  const [base, patch] = plans.map(nodesOf) as Plans;
  const differs = ([a, b]: (PlanLine | undefined)[]): boolean => a?.text !== b?.text;
  const pair = zip(base, patch).find(differs) ?? zip(...plans).find(differs) ?? [];
  return plans.map((plan, side) => {
    const line = pair[side];
    return line ? plan.indexOf(line) : plan.length - 1;
  }) as [number, number];
}

/** Without its table, its index and its alias. */
function typeOf({ text }: PlanLine): string {
  return text
    .replace(/^\s*(->)?\s*| (on|using) .*/g, '')
    .replace(/(?<=[a-z])[A-Z]/g, ' $&')
    .toLowerCase();
}

/** As "hash join became nested loop". */
export function kindOfChange(plans: Plans): string {
  const [base, patch] = firstDifference(plans).map((at, side) => plans[side]?.[at] ?? { text: '' }) as [
    PlanLine,
    PlanLine,
  ];
  if (base.cost === undefined || patch.cost === undefined) return 'other conditions or keys';
  const plain = (node: PlanLine): string =>
    typeOf(node)
      .replace(/ (left|right|full|semi|anti|backward)\b/g, '')
      .replace('loop join', 'loop');
  if (plain(base) !== plain(patch)) return `${plain(base)} became ${plain(patch)}`;
  if (typeOf(base) !== typeOf(patch)) return `${plain(base)} of another kind`;
  const tableOf = ({ text }: PlanLine): string | undefined => / on (.*)/.exec(text)?.[1];
  return tableOf(base) === tableOf(patch) || plain(base) === 'bitmap index scan'
    ? 'another index'
    : 'another order of joins';
}

/**
 * By what factor its nodes' estimates miss, as a geometric mean. Nothing if it was not executed.
 * What is below a LIMIT is left out, since it is rightly stopped early.
 */
export function estimateError(plan: PlanLine[]): number | undefined {
  const errors: number[] = [];
  let limitAt = Infinity;
  for (const node of nodesOf(plan)) {
    const indent = node.text.search(/\S/);
    if (indent > limitAt) continue;
    limitAt = typeOf(node) === 'limit' ? indent : Infinity;
    if (node.actual !== undefined)
      errors.push(Math.abs(Math.log(Math.max(1, node.rows ?? 1) / Math.max(1, node.actual))));
  }
  return errors.length > 0 ? Math.exp(sum(errors) / errors.length) : undefined;
}

/** At most so many lines of each, among them the first that differs. */
export function excerpts(plans: Plans, most: number): Plans {
  const places = firstDifference(plans);
  return plans.map((plan, side) => {
    const start = Math.max(0, Math.min((places[side] ?? 0) - Math.floor(most / 3), plan.length - most));
    const gap = (isThere: boolean): PlanLine[] => (isThere ? [{ text: '…' }] : []);
    const kept = plan.slice(start, start + most).map((line) => ({ ...line, text: cut(line.text) }));
    return [...gap(start > 0), ...kept, ...gap(start + most < plan.length)];
  }) as Plans;
}

function cut(text: string): string {
  return text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text;
}
