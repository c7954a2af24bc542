/** Reads EXPLAIN's text, and tells how two plans differ. */
import { pick, zip } from 'es-toolkit';
import { sum } from '../model/collections';
import { cut } from '../model/format';
import type { PlanLine } from '../model/query-plans';

export type Plans = [base: PlanLine[], patch: PlanLine[]];

const NODE =
  /^(.*?) {2}\(cost=[\d.]+\.\.([\d.]+) rows=(\d+) width=\d+\)(?: \(actual (?:time=[\d.]+\.\.([\d.]+) )?rows=([\d.]+))?/;
/** These follow from the estimates, and are no other plan. */
const ESTIMATED = /^\s*(Planned Partitions|Estimates|JIT|Functions|Options|Storage|Query Identifier):/;
const LONGEST_LINE = 200;

export function readPlan(lines: string[]): PlanLine[] {
  return lines.flatMap((line) => {
    const [, text, cost, rows, ms, actual] = NODE.exec(line) ?? [];
    if (text) {
      const executed = { actual: actual ? Number(actual) : undefined, ...(ms && { ms: Number(ms) }) };
      return { text, cost: Number(cost), rows: Number(rows), ...executed };
    }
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
  return plan.map((line) =>
    line.cost === undefined ? line : { ...line, ...pick(nodes.shift() ?? line, ['actual', 'ms']) },
  );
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

/** Without its table and its index, its kind of join, and its part in a parallel plan. */
function typeOf({ text }: PlanLine): string {
  return text
    .replace(/^\s*(->)?\s*| (on|using) .*/g, '')
    .replace(/(?<=[a-z])[A-Z]/g, ' $&')
    .toLowerCase()
    .replace(/^(parallel|partial|finalize) | (left|right|full|semi|anti|backward)\b/g, '')
    .replace('loop join', 'loop');
}

function tableOf({ text }: PlanLine): string | undefined {
  return / on (.*)/.exec(text)?.[1];
}

/** Nodes that can take each other's place. A change is named by the first of these in which it shows. */
const FAMILIES = [
  / join$|^nested loop$/,
  /^(seq|index|index only|bitmap heap|tid|tid range) scan$/,
  /aggregate$|^(group|unique)$/,
  /sort$/,
  /./,
];

/** As "hash join became nested loop". */
export function kindOfChange(plans: Plans): string {
  const [base, patch] = plans.map((plan) => nodesOf(plan).map(typeOf)) as [string[], string[]];
  const beyond = (own: string[], other: string[]): string[] => {
    const left = [...other];
    return own.filter((type) => !left.includes(type) || !left.splice(left.indexOf(type), 1));
  };
  const unmatched = [beyond(base, patch), beyond(patch, base)];
  for (const family of FAMILIES) {
    const [gone, come] = unmatched.map((types) => types.find((type) => family.test(type)));
    if (gone ?? come) {
      return gone && come ? `${gone} became ${come}` : gone ? `${gone} is gone` : `${come} is new`;
    }
  }
  const [first, second] = firstDifference(plans).map((at, side) => plans[side]?.[at]);
  if (first?.cost === undefined || second?.cost === undefined) return 'other conditions or keys';
  const isOfIndex =
    typeOf(first) === 'bitmap index scan' || (tableOf(first) && tableOf(first) === tableOf(second));
  return isOfIndex && typeOf(first) === typeOf(second) ? 'another index' : 'another order of joins';
}

/** By what each node computes, as far as its family, its table and its actual rows tell. */
function errorsIn(plan: PlanLine[]): Map<string, number> {
  const errors = new Map<string, number>();
  let stoppedAt = Infinity;
  for (const node of nodesOf(plan)) {
    const [indent, type] = [node.text.search(/\S/), typeOf(node)];
    if (indent > stoppedAt) continue;
    // What is below a limit is rightly stopped early, and what is below a gather is estimated for each worker.
    stoppedAt = /^(limit|gather)/.test(type) ? indent : Infinity;
    const family = FAMILIES.slice(0, 3).findIndex((each) => each.test(type));
    const key = [type.endsWith(' scan') ? tableOf(node) : family, node.actual].join();
    if (node.actual === undefined || errors.has(key) || (family < 0 && !/^(function|cte) scan$/.test(type))) {
      continue;
    }
    errors.set(key, Math.abs(Math.log(Math.max(1, node.rows ?? 1) / Math.max(1, node.actual))));
  }
  return errors;
}

/** How many times further the side's estimates miss than the base's: a geometric mean over the nodes that both executed. */
export function errorRatioOf([base, patch]: Plans): number {
  const before = errorsIn(base);
  const shifts = [...errorsIn(patch)].flatMap(([key, error]) =>
    before.has(key) ? error - (before.get(key) ?? 0) : [],
  );
  return Math.exp(sum(shifts) / Math.max(1, shifts.length));
}

/** At most so many lines of each, among them the first that differs. */
export function excerpts(plans: Plans, most: number): Plans {
  const places = firstDifference(plans);
  return plans.map((plan, side) => {
    const start = Math.max(0, Math.min((places[side] ?? 0) - Math.floor(most / 3), plan.length - most));
    const gap = (isThere: boolean): PlanLine[] => (isThere ? [{ text: '…' }] : []);
    const kept = plan
      .slice(start, start + most)
      .map((line) => ({ ...line, text: cut(line.text, LONGEST_LINE) }));
    return [...gap(start > 0), ...kept, ...gap(start + most < plan.length)];
  }) as Plans;
}
