import { expect, test } from 'vitest';
import { moveText, rangeText } from '../../src/report/ratios';

test.each([
  ['elapsed', [1.57, 1.12, 2.21], 'worse', '1.57x slower, 1.12x to 2.21x'],
  ['elapsed', [1 / 1.39, 1 / 1.5, 1 / 1.3], 'better', '1.39x faster, 1.30x to 1.50x'],
  ['elapsed', [1.02, 0.99, 1.05], 'inconclusive', 'time +2.0%, inconclusive, -1.0% to +5.0%'],
  ['elapsed', [0.25, null, null], 'inconclusive', 'time 4.00x less, inconclusive, undefined'],
  ['elapsed', [3, 0.9, 10], 'inconclusive', 'time 3.00x more, inconclusive, -10% to +900%'],
  ['elapsed', [1, 1e-9, 1e9], 'inconclusive', 'time +0.00%, inconclusive, undefined'],
  ['memory', [1.57, 1.12, 2.21], 'worse', 'memory +57% worse, +12% to +121%'],
  ['memory', [2.42, 1.5, 3.9], 'worse', 'memory 2.42x worse, 1.50x to 3.90x'],
  ['reads', [0.37, 0.24, 0.55], 'better', 'reads 2.70x better, 1.82x to 4.17x'],
  ['reads', [0, 0, 0], 'better', 'reads -100% better, -100% to -100%'],
  ['wal', [null, 40, null], 'worse', 'wal up from nothing worse, 40.0x or more'],
])('%s by %j, %s, has one direction and one unit', (metric, [estimate, low, high], verdict, text) => {
  const move = { metric, ratio: { estimate, low, high }, verdict };
  expect(`${moveText(move)}, ${rangeText(move)}`).toBe(text);
});
