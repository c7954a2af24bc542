import flamegraph from 'd3-flame-graph';
import { select } from 'd3-selection';
import { h } from 'jsx-dom';
import { frameTree, type Frame } from '../src/analysis/profile';
import { BASE, lastFact } from '../src/model/facts';
import { formatMs } from '../src/model/format';
import type { Comparison } from '../src/model/result';
import { profileRows } from '../src/report/metrics';
import { disclosure, section, table, type Child, type View } from './dom';

export function profiles({ result }: View, comparison: Comparison): Child {
  const { caseId, side, profileShifts } = comparison;
  const [before, after] = [BASE, side].map(
    (name) => lastFact(result, 'profile', { caseId, side: name })?.stacks,
  );
  if (!before || !after || !profileShifts) return undefined;
  const legend = `Widths are those of ${side}. Red frames take more CPU than in the base, and blue ones less. Click a frame to zoom.`;
  return section(
    'Profile',
    table(['Own CPU that changed most, for one execution', BASE, side], profileRows(comparison)),
    disclosure('flame-difference', 'Differential flame graph', () =>
      h('div', {}, h('p', { class: 'muted' }, legend), flames(frameTree(after, before), true)),
    ),
    disclosure('flame-base', 'Flame graph of the base', () => flames(frameTree(before), false)),
    disclosure('flame-patch', `Flame graph of ${side}`, () => flames(frameTree(after), false)),
  );
}

function flames(root: Frame, isDifferential: boolean): HTMLElement {
  const container = h('div', { class: 'flames' });
  let width = 0;
  new ResizeObserver(() => {
    if (container.clientWidth === width || container.clientWidth === 0) return;
    width = container.clientWidth;
    // Drawing changes the height, which an observer may not do at once.
    requestAnimationFrame(draw);
  }).observe(container);
  function draw(): void {
    container.replaceChildren();
    const graph = flamegraph()
      .width(width)
      .cellHeight(18)
      .minFrameSize(2)
      .transitionDuration(0)
      .inverted(true)
      .sort(true);
    graph.setLabelHandler(
      ({ data }) =>
        `${data.name}: ${isDifferential ? `${formatMs(data.other)} → ` : ''}${formatMs(data.value)}`,
    );
    // All are light, since the text is black in every theme.
    graph.setColorMapper(({ data: { name, value, other } }) => {
      const change = (value - other) / Math.max(value, other);
      return isDifferential
        ? `hsl(${change > 0 ? 0 : 215} 85% ${94 - 22 * Math.abs(change)}%)`
        : `hsl(${20 + ((name.length * 7) % 35)} 90% 74%)`;
    });
    select(container).datum(root).call(graph);
  }
  return container;
}
