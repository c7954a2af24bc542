/** The cases that failed, and what was said of them. */
import { h } from 'jsx-dom';
import { BASE, currentFailures } from '../src/model/facts';
import type { Selection } from '../src/model/messages';
import { caseLabel } from '../src/report/cases';
import { failedCases } from '../src/report/failed-cases';
import { placesIn } from '../src/report/places';
import { failureMessages } from '../src/report/wording';
import { button, section, type Child, type View } from './dom';
import { scriptSection } from './script';

/** A row for each, which chooses it. */
export function failedRows(view: View, chosen: Selection): Child {
  const { result } = view;
  const rows = failedCases(result).map(({ caseId, side, benchCase, cause }) => {
    const label =
      caseLabel(result.plan, benchCase) + (result.sides.length > 2 || side === BASE ? ` [${side}]` : '');
    const own = { caseId, side: side === BASE ? chosen.side : side };
    const content = [h('strong', {}, label), h('small', {}, cause)];
    const row = button(`failed-${caseId}-${side}`, content, () => view.select(own), 'row failed');
    row.setAttribute('aria-pressed', String(caseId === chosen.caseId && own.side === chosen.side));
    return row;
  });
  return (
    rows.length > 0 && h('div', { class: 'overview', role: 'group', 'aria-label': 'Cases that failed' }, rows)
  );
}

export function faultScript(view: View, { caseId, side }: Selection): Child {
  const { reproducer } =
    currentFailures(view.result).find((each) => each.caseId === caseId && each.side === side) ?? {};
  return reproducer && scriptSection(view, { caseId, side }, reproducer);
}

export function failures({ result, send }: View): Child {
  const linksOf = (message: string): HTMLElement[] =>
    result.plan.workloads.flatMap(({ name, path }) =>
      placesIn(message, [path ?? `${name}.sql`]).map(({ line }) => {
        const open = (): void => send?.({ type: 'open-workload', name, line });
        return button(`place-${name}-${line}`, `Go to line ${line} of ${name}`, open, 'link');
      }),
    );
  const items = failureMessages(result).flatMap((message) => [
    h('pre', { class: 'failure' }, message),
    ...(send ? linksOf(message) : []),
  ]);
  return items.length > 0 && section('What failed', ...items);
}
