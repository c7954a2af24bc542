import { h } from 'jsx-dom';
import { gainOf, leadingVerdict } from '../src/analysis/leading';
import type { Step } from '../src/model/bisection';
import { formatAmount, judgedMetric } from '../src/model/metrics';
import type { BisectionResult, Comparison, Ratio } from '../src/model/result';
import { bisectionLead, bisectionLines, endsOf, stepHeadings, stepRows } from '../src/report/bisection';
import { chart } from './chart';
import { button, section, table, themeColour, type Child, type View } from './dom';
import { failures } from './failures';
import { toolbar } from './header';

export function bisectionParts(view: View, result: BisectionResult): Child[] {
  const { send } = view;
  const ends = endsOf(result);
  const tone = ends && result.bisectedCase ? leadingVerdict(ends) : '';
  const actions = result.culprits.flatMap(({ commit, runId }) =>
    send
      ? [
          button(`diff-${commit}`, `Diff of ${commit.slice(0, 10)}`, () =>
            send({ type: 'open-diff', runId }),
          ),
          button(`run-${commit}`, `Run of ${commit.slice(0, 10)}`, () => send({ type: 'open-run', runId })),
        ]
      : [],
  );
  const rows = stepRows(result);
  const findings = (ends?.findings ?? []).map(({ code, message }) =>
    h('li', {}, h('code', {}, code), ' ', message),
  );
  return [
    h(
      'section',
      { class: `headline ${tone}`, 'aria-label': 'Verdict' },
      h('p', { class: 'case' }, bisectionLead(result, !send)),
      bisectionLines(result).map(([label, text]) =>
        h('p', { class: 'lines' }, h('strong', {}, `${label}: `), text),
      ),
    ),
    actions.length > 0 && h('div', { class: 'toolbar' }, actions),
    toolbar(view),
    failures(view),
    ends && levelChart(result, ends),
    findings.length > 0 && section('Findings of the ends', h('ul', { class: 'findings' }, findings)),
    rows.length > 0 && section('Steps', table(stepHeadings(result), rows)),
  ];
}

/** The gain of each measured commit over the good one, through the steps that lead to it. Its bounds are the last step's. */
function levelsOf(steps: Pick<Step, 'from' | 'to' | 'gain'>[]): Map<number, Ratio> {
  const levels = new Map<number, Ratio>([[0, { estimate: 1, low: 1, high: 1 }]]);
  for (const { from, to, gain } of steps) {
    const times = (factor: number | null): number | null =>
      factor && factor * (levels.get(from)?.estimate ?? 1);
    if (levels.has(to)) continue;
    levels.set(to, { estimate: times(gain.estimate), low: times(gain.low), high: times(gain.high) });
  }
  return levels;
}

function levelChart({ plan, steps, culprits }: BisectionResult, ends: Comparison): Child {
  const { commits = [] } = plan;
  const compared = ends.metrics[ends.metric];
  if (!compared?.base) return undefined;
  const amountAt = (gain: number): number => compared.base * (compared.isMoreBetter ? gain : 1 / gain);
  const whole = { from: 0, to: commits.length - 1, gain: gainOf(ends) };
  const data = [...levelsOf([whole, ...steps])]
    .sort(([a], [b]) => a - b)
    .map(([x, { estimate, low, high }]) => {
      const y = amountAt(estimate ?? 1);
      const bounds = [low, high].map((bound) =>
        Math.max(y / 3, Math.min(y * 3, bound ? amountAt(bound) : y)),
      );
      return { x, y, yMin: Math.min(...bounds), yMax: Math.max(...bounds) };
    });
  const isCulprit = data.map(({ x }) => culprits.some(({ commit }) => commit === commits[x]?.commit));
  const [colour, text] = [themeColour('patch'), themeColour('text')];
  const title = `${judgedMetric(ends.metric).label} against commits`;
  const nameOf = (x: number | null): string =>
    `${commits[x ?? 0]?.commit.slice(0, 10)} ${commits[x ?? 0]?.subject}`;
  const dataset = {
    data,
    ...{ borderColor: colour, borderWidth: 1, borderDash: [4, 4] },
    ...{ errorBarColor: text, errorBarWhiskerColor: text, errorBarWhiskerSize: 6 },
    backgroundColor: isCulprit.map((is) => (is ? themeColour('bad') : colour)),
    pointStyle: isCulprit.map((is) => (is ? 'rectRot' : 'circle')),
    radius: isCulprit.map((is) => (is ? 7 : 3)),
  };
  return section(
    title,
    chart(title, 'tall', {
      type: 'lineWithErrorBars',
      data: { datasets: [dataset] },
      options: {
        plugins: {
          legend: { display: false },
          tooltip: {
            callbacks: { title: (items) => items.map(({ dataIndex }) => nameOf(data[dataIndex]?.x ?? 0)) },
          },
        },
        scales: {
          x: {
            type: 'linear',
            ...{ min: 0, max: whole.to, offset: true },
            title: { display: true, text: 'Commits since the older end' },
            ticks: { precision: 0 },
          },
          y: { ticks: { maxTicksLimit: 6, callback: (value) => formatAmount(compared.unit, Number(value)) } },
        },
      },
    }),
    h(
      'p',
      { class: 'muted' },
      'Only the marked commits were measured, each against an earlier one. A bar is the interval of that step; a diamond is a culprit.',
    ),
  );
}
