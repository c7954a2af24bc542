import { nextLook } from '../src/analysis/stops';
import { formatRatio } from '../src/model/format';
import type { Comparison, Finding } from '../src/model/result';
import { describeNext } from '../src/report/options';
import {
  comparisonLabel,
  conditionsText,
  diskText,
  intervalText,
  isSimulated,
  needsLatencyCurve,
  reachText,
  verdictLabel,
} from '../src/report/wording';
import { button, h, section, type Child } from './dom';
import type { View } from './view';

export function headline({ result, send }: View, comparison: Comparison): HTMLElement {
  const { caseId, side, final, speedup, verdict } = comparison;
  const label = verdictLabel(comparison);
  const standsAlone = needsLatencyCurve(result) && isSimulated(comparison) && verdict === 'faster';
  return h(
    'section',
    { class: `headline ${verdict}`, 'aria-label': 'Verdict' },
    h('p', { class: 'case' }, comparisonLabel(result.plan, comparison)),
    h(
      'p',
      { class: 'figure' },
      h('span', { class: 'verdict' }, label.replace('-', ' ') + (final ? '' : ' so far')),
      h(
        'span',
        { class: 'speedup', title: "The base's time over this side's" },
        formatRatio(speedup.estimate ?? 1),
      ),
    ),
    h('p', { class: 'interval' }, intervalText(comparison)),
    h('p', { class: 'reach' }, reachText(comparison)),
    h('p', { class: 'muted' }, conditionsText(comparison)),
    h('p', { class: 'muted' }, diskText(comparison)),
    standsAlone &&
      send &&
      final &&
      h(
        'p',
        {},
        button(
          'curve',
          'Would it hold on my disk? Run over four read delays',
          () => send({ type: 'latency-curve', caseId, side }),
          'link',
        ),
      ),
  );
}

export function findings({ result, send }: View, { findings: list, caseId, side }: Comparison): Child {
  const action = ({ code, next }: Finding): Child => {
    if (!next) return undefined;
    const options = describeNext(next, result.id);
    if (!send) return h('p', { class: 'muted' }, 'Next: ', h('code', {}, options));
    const element = button(
      `follow-${code}`,
      next.label,
      () => send({ type: 'follow', caseId, side, code }),
      'primary',
    );
    element.title = options;
    element.disabled = result.status === 'running';
    return element;
  };
  const items = list.map((finding) =>
    h('li', {}, h('p', {}, h('code', {}, finding.code), ' ', finding.message), action(finding)),
  );
  return items.length > 0 && section('Findings', h('ul', { class: 'findings' }, ...items));
}

export function toolbar({ result, send }: View, comparison: Comparison | undefined): Child {
  if (!send) return undefined;
  const { status } = result;
  const isLive = status === 'running';
  const more = comparison && nextLook(comparison.pairs) - comparison.pairs;
  const addSamples =
    comparison &&
    more &&
    button('add', 'Add samples', () => send({ type: 'add-samples', caseId: comparison.caseId, count: more }));
  if (addSamples) addSamples.title = `${more} more pairs of this case`;
  return h(
    'div',
    { class: 'toolbar', role: 'group', 'aria-label': 'Actions' },
    isLive && button('cancel', 'Cancel run', () => send({ type: 'cancel' })),
    (status === 'interrupted' || status === 'failed') &&
      button('resume', 'Resume', () => send({ type: 'resume' }), 'primary'),
    comparison && button('copy', 'Copy for mail', () => send({ type: 'copy' })),
    button('export', 'Export…', () => send({ type: 'export' })),
    !isLive && (addSamples || undefined),
    !isLive && button('rerun', 'Rerun', () => send({ type: 'rerun' })),
  );
}

export function failures({ result }: View): Child {
  const messages = [
    ...(result.error ? [result.error] : []),
    ...result.failures.map(({ message }) => message),
  ];
  return (
    messages.length > 0 &&
    section('What failed', ...messages.map((message) => h('pre', { class: 'failure' }, message)))
  );
}
