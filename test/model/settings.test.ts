import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { IN_EDITOR } from '../../src/model/controls';
import { OPTION_LIST } from '../../src/model/options';
import { readSetting } from '../../src/model/read-setting';
import { ROOT } from '../support/places';

const { configuration, commands } = JSON.parse(readFileSync(`${ROOT}/package.json`, 'utf8')).contributes;
const read = (name, given) =>
  readSetting(
    OPTION_LIST.find((option) => option.name === name),
    given,
  );

test.each([
  ['sizes', ['300k', 'small'], ['300000', 'small']],
  ['readDelaysMs', [0, '.5ms'], [0, 0.5]],
  ['timeLimitSeconds', '2min', 120],
  ['settings', { TimeZone: 'UTC' }, { timezone: ['UTC'] }],
  ['settings', { jit: [true, 'off'], search_path: ['a,b'] }, { jit: ['true', 'off'], search_path: ['a,b'] }],
  ['mesonOptions', ['-Dc_args=-a,-b'], ['-Dc_args=-a,-b']],
  ['reach', false, false],
])('the setting %s takes %j, as its flag does', (name, given, value) => {
  expect(read(name, given)).toEqual(value);
});

test.each([
  ['ownData', 'false', /true or false, without quotes/],
  ['sizes', ['huge'], /"huge" is not small/],
  ['sizes', [{}], /neither text nor a number/],
  ['mesonOptions', ['lz4'], /^Expected -Dname=value\.$/],
  ['reps', 0, /from 1 to 100000/],
  ['settings', { port: 1 }, /port cannot be set/],
])('the setting %s refuses %j', (name, given, message) => {
  expect(() => read(name, given)).toThrow(message);
});

test('a setting at its default gives no option', () => {
  const given = OPTION_LIST.filter(({ isSetting }) => isSetting).filter(
    ({ name }) =>
      read(name, configuration.properties[`patchbench.${name}`].default ?? undefined) !== undefined,
  );
  expect(given).toEqual([]);
});

test("the editor's remedies name settings and commands that it has, and no flag", () => {
  const text = Object.values(IN_EDITOR).join('\n');
  expect(text).not.toContain('--');
  expect(Object.keys(configuration.properties)).toEqual(
    expect.arrayContaining(text.match(/patchbench\.\w+/g)),
  );
  const titles = [
    ...commands.map(({ title }) => title.replace('…', '')),
    'File: Open Folder',
    'Open workload',
  ];
  expect(titles).toEqual(expect.arrayContaining(text.match(/(?<=")[A-Z][^"]*(?=")/g)));
});
