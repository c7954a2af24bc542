import { expect, test } from 'vitest';
import { shellWith } from '../../src/workload/shell';

test('a quoted variable is one word in a shell script', () => {
  expect(shellWith(`run :v :'v' host:port a::v`, { v: `it's $x` })).toBe(
    `run it's $x 'it'\\''s $x' host:port a::v`,
  );
});
