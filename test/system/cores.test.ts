import { expect, test } from 'vitest';
import { likeCores } from '../../src/system/cores';

const ALL = [0, 1, 2, 3, 4, 5, 6, 7];
const ofEach = (file, values) =>
  Object.fromEntries(values.map((value, core) => [`system/cpu/cpu${core}/${file}`, String(value)]));
const TWO_NODES = {
  'system/node/online': '0,2',
  'system/node/node0/cpulist': '0-1,4-5',
  'system/node/node2/cpulist': '2-3,6-7',
};
const HYBRID = { 'cpu_core/cpus': '0-3' };

test.each([
  ['a kernel that tells nothing', {}, ALL, 5, ALL],
  ['P and E cores', HYBRID, ALL, 5, [0, 1, 2, 3]],
  ['E cores alone, if only they are allowed', HYBRID, [4, 5], 5, [4, 5]],
  [
    'big and little cores',
    ofEach('cpu_capacity', [446, 446, 446, 446, 446, 446, 1024, 1024]),
    ALL,
    0,
    [6, 7],
  ],
  [
    'dense cores beside full ones, of which one is favoured',
    ofEach('cpufreq/cpuinfo_max_freq', [5.1e6, 4.9e6, 4.9e6, 3.3e6, 3.3e6, 3.3e6, 3.3e6, 3.3e6]),
    ALL,
    7,
    [0, 1, 2],
  ],
  ['two nodes', TWO_NODES, ALL, 6, [2, 3, 6, 7]],
  ['two nodes with two kinds', { ...TWO_NODES, ...HYBRID }, ALL, 6, [2, 3]],
  ['a node that has none of the fastest kind', { ...TWO_NODES, 'cpu_core/cpus': '2-3' }, ALL, 0, [2, 3]],
])('like cores, given %s', (_, files, allowed, current, expected) => {
  expect(likeCores(allowed, current, (file) => files[file.replace('/sys/devices/', '')])).toEqual(expected);
});
