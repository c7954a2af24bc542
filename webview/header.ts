import { h } from 'jsx-dom';
import { leadingVerdict } from '../src/analysis/leading';
import { nextStop } from '../src/analysis/stops';
import { plural } from '../src/model/format';
import type { Selection } from '../src/model/messages';
import type { Comparison, Finding } from '../src/model/result';
import { comparisonLabel, conditionsText } from '../src/report/cases';
import { diskText, isSimulated, needsLatencyCurve } from '../src/report/disk';
import { failedCases } from '../src/report/failed-cases';
import { describeNext, figureText, intervalText, reachText, verdictLabel } from '../src/report/wording';
import { button, section, type Child, type View } from './dom';

export function headline({ result, send }: View, comparison: Comparison): HTMLElement {
  const { caseId, side, final, metrics } = comparison;
  const label = verdictLabel(comparison).replace('-', ' ') + (final ? '' : ' so far');
  const standsAlone =
    needsLatencyCurve(result) && isSimulated(comparison) && metrics.elapsed.verdict === 'better';
  const figure = [
    h('span', { class: 'verdict' }, label),
    h('span', { class: 'speedup' }, figureText(comparison)),
  ];
  const question = 'Would it hold on my disk? Run over four read delays';
  const curve =
    send && button('curve', question, () => send({ type: 'latency-curve', caseId, side }), 'link');
  return h(
    'section',
    { class: `headline ${leadingVerdict(comparison)}`, 'aria-label': 'Verdict' },
    h('p', { class: 'case' }, comparisonLabel(result.plan, comparison)),
    h('p', { class: 'figure' }, figure),
    h('p', { class: 'interval' }, intervalText(comparison)),
    h('p', { class: 'reach' }, reachText(comparison)),
    h('p', { class: 'muted' }, conditionsText(comparison)),
    h('p', { class: 'muted' }, diskText(comparison)),
    standsAlone && final && curve && h('p', {}, curve),
  );
}

export function findings({ result, send }: View, { findings: list, caseId, side, plans }: Comparison): Child {
  const failing = failedCases(result).map(({ benchCase }) => benchCase.workload);
  const action = ({ code, next }: Finding): Child => {
    if (!next || next.workloads?.some((name) => failing.includes(name))) return undefined;
    if (!send) return h('p', { class: 'muted' }, 'Next: ', h('code', {}, describeNext(next, result.id)));
    if (next.addPairs && code !== list.find((each) => each.next?.addPairs)?.code) return undefined;
    const follow = (): void => send({ type: 'follow', caseId, side, code });
    const element = button(`follow-${code}`, next.label, follow, 'primary');
    if (next.addPairs) element.title = morePairs(next.addPairs);
    element.disabled = result.status === 'running';
    return element;
  };
  const items = list.map((finding) =>
    h(
      'li',
      {},
      h('p', {}, h('code', {}, finding.code), ' ', finding.message),
      // Whole plans have a section of their own.
      !(plans && finding.code === 'plans-differ') && finding.diff && diffOf(finding.diff),
      action(finding),
    ),
  );
  return items.length > 0 && section('Findings', h('ul', { class: 'findings' }, ...items));
}

function morePairs(count: number): string {
  return `${plural(count, 'more pair')} of this case`;
}

function diffOf(lines: string[]): HTMLElement {
  const tags: Record<string, string> = { '+': 'ins', '-': 'del' };
  return h(
    'pre',
    { class: 'plans' },
    lines.map((line) => h(tags[line.charAt(0)] ?? 'span', {}, `${line}\n`)),
  );
}

/** A case that is `chosen` has no `comparison` until it has a pair of samples. */
export function toolbar({ result, send }: View, chosen?: Selection, comparison?: Comparison): Child {
  if (!send) return undefined;
  const { status } = result;
  const isLive = status === 'running';
  const isMendable = status === 'failed' && !!result.plan.sources;
  const { workload } = result.plan.cases.find(({ id }) => id === chosen?.caseId) ?? {};
  const more = comparison && nextStop(comparison.pairs) - comparison.pairs;
  const addSamples =
    comparison &&
    more &&
    !comparison.findings.some(({ next }) => next?.addPairs) &&
    button('add', 'Add samples', () => send({ type: 'add-samples', caseId: comparison.caseId, count: more }));
  if (addSamples) addSamples.title = morePairs(more ?? 0);
  return h(
    'div',
    { class: 'toolbar', role: 'group', 'aria-label': 'Actions' },
    isMendable && button('mended', 'Rerun with my edits', () => send({ type: 'rerun-mended' }), 'primary'),
    isLive && button('cancel', 'Cancel run', () => send({ type: 'cancel' })),
    (status === 'interrupted' || status === 'failed') &&
      button('resume', 'Resume', () => send({ type: 'resume' }), isMendable ? 'secondary' : 'primary'),
    (!isLive || result.comparisons.length > 0) &&
      button('copy', 'Copy for mail', () => send({ type: 'copy' })),
    button('export', 'Export…', () => send({ type: 'export' })),
    workload && button('workload', 'Open workload', () => send({ type: 'open-workload', name: workload })),
    !isLive &&
      workload &&
      chosen &&
      button('psql', 'Open psql', () => send({ type: 'psql', caseId: chosen.caseId, side: chosen.side })),
    !isLive && (addSamples || undefined),
    !isLive && !isMendable && button('rerun', 'Rerun', () => send({ type: 'rerun' })),
  );
}
