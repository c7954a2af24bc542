/** The exploration as it goes, and what it found. */
import { h } from 'jsx-dom';
import { findFor } from '../src/analysis/explored';
import { labelOfCounted, type Counted, type Growth } from '../src/model/exploration';
import { formatNumber } from '../src/model/format';
import { formatAmount } from '../src/model/metrics';
import type { Comparison } from '../src/model/result';
import { countsText, explanationOf, leadText } from '../src/report/explored';
import { chart } from './chart';
import { button, disclosure, section, table, themeColour, type Child, type View } from './dom';
import { scriptSection } from './script';

/** The run that has been told to stop exploring, which takes it a moment. */
let stopping: string | undefined;

export function exploring({ result, send }: View): Child {
  const { explored, plan, status, id } = result;
  if (!explored || !plan.explores) return undefined;
  const stop = button(
    'confirm',
    'Stop and confirm',
    () => {
      [stopping, stop.disabled] = [id, true];
      send?.({ type: 'confirm' });
    },
    'primary',
  );
  stop.disabled = stopping === id;
  const leads = explored.best.map((lead) =>
    h('li', {}, h('strong', {}, leadText(lead)), h('pre', {}, lead.sql)),
  );
  return section(
    'Exploring',
    h('p', {}, `${countsText(explored)}${leads.length > 0 ? '. The best leads:' : ', and no lead yet.'}`),
    leads.length > 0 && h('ol', { class: 'leads' }, leads),
    leads.length > 0 && h('p', { class: 'muted' }, 'These are counts. Only timed samples give a verdict.'),
    send && status === 'running' && stop,
  );
}

/** The explorer's own script, or that of any other case that loses. */
export function script(view: View, chosen: Comparison): Child {
  const { send, scripts } = view;
  const { reproducer, cause, caseId, side, losses, isInvalid } = chosen;
  if (!reproducer) {
    const plain = (isInvalid || losses.length > 0) && scripts[caseId];
    return plain && scriptSection(view, chosen, plain);
  }
  const action =
    send &&
    cause &&
    !cause.isRemoved &&
    button('cause', 'Go to the changed line', () =>
      send({ type: 'reveal', caseId, side, path: cause.path, line: cause.line }),
    );
  return scriptSection(view, chosen, reproducer, { explanation: explanationOf(view.result, chosen), action });
}

export function growth({ result }: View, chosen: Comparison): Child {
  const metric = findFor(result, chosen.workload)?.metric ?? 'elapsed';
  return chosen.growth && section('How the loss grows', ...growthParts(chosen.growth, metric, chosen.side));
}

function growthParts({ variable, points }: Growth, metric: Counted, side: string): Child[] {
  const { label, unit } =
    metric === 'elapsed' ? ({ label: 'Million passes', unit: 'number' } as const) : labelOfCounted(metric);
  const format = (amount: number): string => formatAmount(unit, metric === 'elapsed' ? amount / 1e6 : amount);
  const lineOf = (
    name: string,
    which: 'base' | 'patch',
  ): {
    label: string;
    data: { x: number; y: number }[];
    borderColor: string;
    backgroundColor: string;
    borderDash: number[];
  } => ({
    label: name,
    data: points.map((point) => ({ x: point.value, y: point[which] })),
    borderColor: themeColour(which),
    backgroundColor: themeColour(which),
    borderDash: which === 'base' ? [5, 4] : [],
  });
  const rows = points.map(({ value, base, patch }) => [formatNumber(value), format(base), format(patch)]);
  return [
    chart(`${label} against ${variable}`, 'tall', {
      type: 'line',
      data: { datasets: [lineOf('base', 'base'), lineOf(side, 'patch')] },
      options: {
        scales: {
          x: { type: 'linear', min: 0, title: { display: true, text: variable } },
          y: {
            min: 0,
            title: { display: true, text: label },
            ticks: { callback: (value) => format(Number(value)) },
          },
        },
      },
    }),
    disclosure('growth-table', 'Table', () => table([variable, 'base', side], rows)),
  ];
}
