// Strings become text nodes, which is what keeps a run's text from ever being read as markup.
import { h } from 'jsx-dom';
import type { PageMessage, Selection } from '../src/model/messages';
import type { Result } from '../src/model/result';

export type Child = HTMLElement | string | false | undefined;

/** `id` lets the focus find it again after the page is redrawn. */
export function button(
  id: string,
  content: Child | Child[],
  onClick: () => void,
  className = 'secondary',
): HTMLButtonElement {
  return h('button', { id, class: className, onClick }, content);
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return h('section', { 'aria-label': title }, h('h2', {}, title), ...children);
}

/** The first cell of a row is its heading. Where the columns do not fit, each row is a list. */
export function table(head: string[], rows: string[][]): HTMLElement {
  const headings = head.map((cell) => h('th', { role: 'columnheader' }, cell));
  const cells = ([first, ...rest]: string[]): HTMLElement[] => [
    h('th', { role: 'rowheader' }, first),
    ...rest.map((cell, index) => h('td', { dataset: { label: head[index + 1] ?? '' } }, cell)),
  ];
  const body = rows.map((row) => h('tr', {}, cells(row)));
  const whole = h('table', {}, h('thead', {}, h('tr', {}, headings)), h('tbody', {}, body));
  whole.style.setProperty(
    '--longest',
    `${rows.reduce((most, [first = '']) => Math.max(most, first.length), 4)}ch`,
  );
  const frame = h('div', { class: 'figures' }, whole);
  // It can be measured once it is in the page.
  queueMicrotask(() => fit(frame));
  return frame;
}

function fit(frame: Element): void {
  frame.classList.remove('stacked');
  frame.classList.toggle('stacked', frame.scrollWidth > frame.clientWidth);
}

export function fitTables(): void {
  document.querySelectorAll('.figures').forEach(fit);
}

const opened = new Set<string>();

/** Its content is made only when it is opened, and it stays open when the page is redrawn. */
export function disclosure(id: string, summary: string, content: () => Child): HTMLElement {
  const details = h('details', {}, h('summary', { id }, summary));
  const fill = (): void => {
    if (details.childElementCount === 1) details.append(h('div', {}, content()));
  };
  details.open = opened.has(id);
  if (details.open) fill();
  details.addEventListener('toggle', () => {
    if (details.open) fill();
    details.querySelectorAll('.figures').forEach(fit);
    opened[details.open ? 'add' : 'delete'](id);
  });
  return details;
}

export function themeColour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
}

/** What every part of the page is drawn from. */
export interface View {
  result: Result;
  /** By case, for those that lose. Only the editor can read a workload, so a report has none. */
  scripts: Record<string, string>;
  select(selection: Selection): void;
  /** Absent in an exported report, which has no editor behind it. */
  send?: (message: PageMessage) => void;
}
