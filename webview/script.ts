/** The psql script that shows the chosen case's loss or fault. */
import { h } from 'jsx-dom';
import type { Selection } from '../src/model/messages';
import { button, section, type Child, type View } from './dom';

/** Its buttons come first, because it may be long. */
export function scriptSection(
  { send }: View,
  { caseId, side }: Selection,
  script: string,
  { explanation, action }: { explanation?: string; action?: Child } = {},
): HTMLElement {
  const open = (): void => send?.({ type: 'open-script', caseId, side });
  return section(
    'The script that shows it',
    send && h('div', { class: 'toolbar' }, button('script', 'Open script', open, 'primary'), action),
    h('pre', { class: 'script', tabIndex: 0 }, script),
    explanation && h('p', {}, explanation),
  );
}
