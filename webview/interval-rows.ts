import { h } from 'jsx-dom';
import type { Ratio } from '../src/model/result';
import { ratioTicks, tickText } from './ratio-axis';

/** Intervals on one logarithmic scale, made of elements so that they fit any width. */
export function intervalScale(ratios: Ratio[]): {
  axis(title: string): HTMLElement;
  plot(ratio: Ratio): HTMLElement;
} {
  const estimates = [1, ...ratios.map(({ estimate }) => estimate || 1)];
  const bounds = ratios.flatMap(({ low, high }) => [low || 1, high || 1]);
  // One wild interval must not squeeze all the rest, so it runs off the edge.
  const reach = Math.min(2, Math.max(1.05, (Math.max(...estimates) / Math.min(...estimates)) ** 2));
  const least = Math.max(Math.min(...estimates, ...bounds), Math.min(...estimates) / reach);
  const most = Math.min(Math.max(...estimates, ...bounds), Math.max(...estimates) * reach);
  const margin = Math.max(1.005, (most / least) ** 0.06);
  const [low, high] = [least / margin, most * margin];
  const at = (ratio: number): number =>
    (100 * Math.log(Math.min(high, Math.max(low, ratio)) / low)) / Math.log(high / low);
  const mark = (className: string, from: number, to?: number, text?: string): HTMLElement => {
    const style = { left: `${at(from)}%`, width: to === undefined ? '' : `${at(to) - at(from)}%` };
    return h('span', { class: className, style }, text);
  };
  const ticks = ratioTicks(low, high, 3);
  return {
    axis: (title) =>
      h(
        'div',
        { class: 'row axis', 'aria-hidden': 'true' },
        h('span', {}, title),
        h('span', { class: 'plot' }, ...ticks.map((tick) => mark('tick', tick, undefined, tickText(tick)))),
      ),
    plot({ estimate, low: from, high: upper }) {
      const to = upper ?? Infinity;
      const bar =
        from !== null &&
        mark(`bar${from < low ? ' open-left' : ''}${to > high ? ' open-right' : ''}`, from, to);
      const rules = ticks.map((tick) => mark(tick === 1 ? 'rule unity' : 'rule', tick));
      return h(
        'span',
        { class: 'plot', 'aria-hidden': 'true' },
        rules,
        bar,
        estimate !== null && mark('dot', estimate),
      );
    },
  };
}
