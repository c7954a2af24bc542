/** The queries whose plans changed: a point for each, and the plans of the one that is chosen. */
import { maxBy } from 'es-toolkit';
import { h } from 'jsx-dom';
import { changesOf, MATTERS, workRatioOf, worstChangeIn } from '../src/analysis/query-plans';
import { formatNumber } from '../src/model/format';
import type { PlanChange } from '../src/model/query-plans';
import { changeSentence, changeText, GROUP_HEADS, groupRows } from '../src/report/query-plans';
import { bothPlans } from './both-plans';
import { chart, logAxis } from './chart';
import { section, table, themeColour, type Child, type View } from './dom';

/** It outlasts a redrawing of the page. */
let chosen: { runId: string; name: string } | undefined;

const WAYS = [
  { label: 'worse', colour: 'bad', pointStyle: 'triangle', fits: (ratio: number) => ratio >= MATTERS },
  { label: 'better', colour: 'good', pointStyle: 'rect', fits: (ratio: number) => ratio <= 1 / MATTERS },
  { label: 'about the same', colour: 'base', pointStyle: 'circle', fits: () => true },
] as const;

export function changedPlans({ result }: View): Child {
  const changes = changesOf(result).toSorted((a, b) => workRatioOf(b) - workRatioOf(a));
  const first =
    changes.find(({ name }) => chosen?.runId === result.id && name === chosen.name) ??
    worstChangeIn(changes) ??
    maxBy(changes, (each) => Math.abs(Math.log(workRatioOf(each))));
  if (!first) return undefined;
  const detail = h('div', { id: 'changed-plan' });
  const list = h(
    'select',
    { id: 'changed-query', onChange: () => show(changes[list.selectedIndex]) },
    changes.map((each) => h('option', {}, `${changeText(each)}: ${each.name}, ${each.kind}`)),
  );
  function show(change?: PlanChange): void {
    if (!change) return;
    chosen = { runId: result.id, name: change.name };
    list.selectedIndex = changes.indexOf(change);
    const plans = bothPlans([change.base.plan, change.patch.plan], 'patch');
    detail.replaceChildren(
      h('div', {}, h('p', {}, changeSentence(change)), h('pre', { class: 'script' }, change.sql), plans),
    );
  }
  show(first);
  return section(
    'Changed plans',
    h(
      'p',
      { class: 'muted' },
      'Worse and better go by counted work. The worst and the best of each kind were timed.',
    ),
    h('div', { id: 'changed-points' }, scatter(changes, show)),
    h('label', { class: 'choice' }, 'Query ', list),
    detail,
    h('h3', {}, 'By kind of change'),
    table(GROUP_HEADS, groupRows(result)),
  );
}

function scatter(changes: PlanChange[], show: (change?: PlanChange) => void): HTMLElement {
  const pointOf = (change: PlanChange): { x: number; y: number; change: PlanChange } => ({
    x: (change.base.work ?? 1) / 1e6,
    y: (change.patch.work ?? 1) / 1e6,
    change,
  });
  const points = WAYS.map((way) =>
    changes.filter((each) => WAYS.find(({ fits }) => fits(workRatioOf(each))) === way).map(pointOf),
  );
  const amounts = points.flat().flatMap(({ x, y }) => [x, y]);
  const ends = [Math.min(...amounts) / 1.3, Math.max(...amounts) * 1.3].map((end) => ({ x: end, y: end }));
  const changeAt = ({
    datasetIndex,
    index,
  }: {
    datasetIndex: number;
    index: number;
  }): PlanChange | undefined => points[datasetIndex]?.[index]?.change;
  return chart("Each changed query's work on the base and with the patch", 'tall', {
    type: 'scatter',
    data: {
      datasets: [
        ...WAYS.map(({ label, colour, pointStyle }, index) => ({
          ...{ label, pointStyle, data: points[index] ?? [], pointRadius: 4, pointHitRadius: 4 },
          backgroundColor: themeColour(colour),
        })),
        {
          label: '',
          data: ends,
          showLine: true,
          pointRadius: 0,
          pointHitRadius: 0,
          borderWidth: 1,
          borderColor: themeColour('base'),
        },
      ],
    },
    options: {
      scales: {
        x: logAxis('Million passes on the base', amounts, formatNumber),
        y: logAxis('With the patch', amounts, formatNumber),
      },
      interaction: { mode: 'nearest', intersect: true },
      onClick: (_, [element]) => show(element && changeAt(element)),
      plugins: {
        legend: { labels: { filter: ({ text }) => text !== '' } },
        tooltip: {
          callbacks: {
            label({ datasetIndex, dataIndex }) {
              const change = changeAt({ datasetIndex, index: dataIndex });
              return change && `${change.name}: ${changeText(change)}`;
            },
          },
        },
      },
    },
  });
}
