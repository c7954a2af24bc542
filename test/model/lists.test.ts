import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinList, splitList } from '../../src/model/values';
import { repeatLines } from '../../src/report/repeating';
import { makeRun } from '../support/runs';

test.each([
  ['a, "b,c" ,d', ['a', 'b,c', 'd']],
  ['"say ""hi"", you"', ['say "hi", you']],
  ['"{""a"":1,""b"":2}",{"a":1}', ['{"a":1,"b":2}', '{"a":1}']],
  ['""', ['']],
  ['""$user", public"', ['"$user", public']],
  ['f(1),g(2),:-)', ['f(1)', 'g(2)', ':-)']],
  ['"(",")"', ['(', ')']],
])('the list %s', (text, items) => expect(splitList(text)).toEqual(items));

test.each([
  ['{"a":1,"b":2}', '"{""a"":1,""b"":2}"'],
  ['x,f(1,g(2,3)),f(4,5)', '"f(1,g(2,3))"'],
  ['[1,5)', '"[1,5)"'],
])('%s is not cut inside its brackets', (text, remedy) => {
  expect(() => splitList(text)).toThrow(`write it as ${remedy}.`);
});

test('any values come back from their list', () => {
  const item = fc.string({ unit: fc.constantFrom(...'a,"() \n{') });
  const property = fc.property(fc.array(item, { minLength: 1 }), (items) => {
    expect(splitList(joinList(items))).toEqual(items);
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});

test('"To repeat it", pasted into bash, gives the same values', () => {
  const variables = {
    options: ['--format=custom --no-sync --no-owner --no-privileges --schema-only --no-comments'],
    text: ["one\n-- it's\t\\two\u001b[0m", 'say "hi", you ', '$(false)'],
  };
  const { plan } = makeRun({ pairs: () => [], conditions: { variables } });
  const command = repeatLines(plan).slice(1).join('\n');
  expect(command).not.toMatch(/(?!\n)\p{Cc}/u);
  const words = execFileSync('bash', ['-c', `patchbench() { printf '%s\\0' "$@"; }\n${command}`])
    .toString()
    .split('\0');
  const given = words.filter((_, at) => words[at - 1] === '--var').map((word) => word.split(/=(.*)/s));
  expect(Object.fromEntries(given.map(([name, list]) => [name, splitList(list)]))).toEqual(variables);
});
