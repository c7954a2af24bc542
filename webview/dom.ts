export type Child = Node | string | false | undefined;

/** Strings become text nodes, which is what keeps a run's text from ever being read as markup. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** `id` lets the focus find it again after the page is redrawn. */
export function button(
  id: string,
  content: Child | Child[],
  onClick: () => void,
  className = 'secondary',
): HTMLButtonElement {
  const element = h('button', { id, type: 'button', class: className }, ...[content].flat());
  element.addEventListener('click', onClick);
  return element;
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return h('section', { 'aria-label': title }, h('h2', {}, title), ...children);
}

/** The first cell of a row is its heading. */
export function table(head: string[], rows: string[][]): HTMLElement {
  const cells = ([first, ...rest]: string[]): HTMLElement =>
    h('tr', {}, h('th', { scope: 'row' }, first), ...rest.map((cell) => h('td', {}, cell)));
  const body = h('tbody');
  for (const row of rows) body.append(cells(row));
  return h(
    'table',
    {},
    h('thead', {}, h('tr', {}, ...head.map((cell) => h('th', { scope: 'col' }, cell)))),
    body,
  );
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
    opened[details.open ? 'add' : 'delete'](id);
  });
  return details;
}

export function themeColour(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
}
