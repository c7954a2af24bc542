/** Two plans side by side, with the first node that differs. */
import { h } from 'jsx-dom';
import { firstDifference, type Plans } from '../src/analysis/plan-lines';
import { formatNumber } from '../src/model/format';
import type { PlanLine } from '../src/model/query-plans';
import type { Comparison } from '../src/model/result';
import { figuresOf } from '../src/report/query-plans';
import { section, table, type Child } from './dom';

export function bothPlans(plans: Plans, side: string): Child[] {
  const [names, places] = [['base', side], firstDifference(plans)];
  // A long line wraps, and keeps its indent, which is a third of EXPLAIN's.
  const lineOf = (line: PlanLine, isFirst: boolean): HTMLElement =>
    h(
      isFirst ? 'mark' : 'div',
      { style: { paddingLeft: `min(${3 + line.text.search(/\S/) / 3}ch, 50%)` } },
      `${line.text.trim().replace('->  ', '-> ')} `,
      h('small', {}, figuresOf(line)),
    );
  const columns = plans.map((plan, index) =>
    h(
      'div',
      {},
      h('h3', {}, names[index]),
      h(
        'div',
        { class: 'plans' },
        plan.map((line, place) => lineOf(line, place === places[index])),
      ),
    ),
  );
  const rows = plans.map((plan, index) => {
    // A condition that differs belongs to the node above it.
    const node = plan.slice(0, (places[index] ?? 0) + 1).findLast(({ cost }) => cost !== undefined);
    const figures = [node?.cost, node?.rows, node?.actual].map((each) =>
      each === undefined ? '' : formatNumber(each),
    );
    return [`${names[index]}: ${node?.text.replace('->', '').trim() ?? ''}`, ...figures];
  });
  return [
    table(['First node that differs', 'Cost', 'Estimate', 'Actual'], rows),
    h('div', { class: 'both-plans' }, columns),
  ];
}

export function plansOfCase({ plans, side }: Comparison): Child {
  return plans && section('The plans of this case', ...bothPlans([plans.base, plans.patch], side));
}
