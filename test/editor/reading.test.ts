/** What the editor works out without VS Code. */
import { expect, test } from 'vitest';
import { timedLineOf } from '../../src/editor/lenses/script-line';
import { characterAt } from '../../src/editor/running/compiler-columns';
import { doubtSettings } from '../../src/editor/setting-doubts';
import { temporaryFolders } from '../support/folders';
import { initRepository } from '../support/git';

const makeFolder = temporaryFolders();
const TABLE = 'CREATE TABLE t AS SELECT 1 AS a;\n';

test.each([
  ['mine.sql', `${TABLE}EXPLAIN (BUFFERS, ANALYZE) SELECT * FROM t;\n`, 2],
  ['mine.sql', `${TABLE}\nSELECT count(*) FROM t;\n`, 3],
  ['mine.pgbench', '\\set id random(1, 10)\nSELECT :id;\n', 1],
  ['src/test/mine.sql', `${TABLE}-- @measure\nSELECT 1;\n`, 2],
  ['mine.sql', `${TABLE}UPDATE t SET a = 2;\nSELECT count(*) FROM t;\nDELETE FROM t;\n`, undefined],
  ['mine.sql', '', undefined],
  ['src/test/regress/sql/explain.sql', 'EXPLAIN ANALYZE SELECT 1;\n', undefined],
  ['contrib/bloom/bloom--1.0.sql', `${TABLE}SELECT count(*) FROM t;\n`, undefined],
])('the lens of %s with %j is at line %s', (file, text, line) => {
  expect(timedLineOf(file, text)).toBe(line);
});

test("gcc's columns have tab stops, and clang's have none", () => {
  const line = '\t\tint\t\t\tx = nonesuch;';
  const wanted = line.indexOf('nonesuch') + 1;
  expect(characterAt(line, 45, 'a.c: In function')).toBe(wanted);
  expect(characterAt(line, wanted, '1 warning and 1 error generated.')).toBe(wanted);
});

test.each([
  [{ metric: 'elapsd' }, ['metric', expect.stringMatching(/one of elapsed,.* hits\.$/)]],
  [{ metric: 'hits' }, undefined],
  [{ settings: { work_mem: ['1MB', 'lots'] } }, ['settings', 'work_mem takes a number, such as 4MB.']],
  [{ settings: { work_mem: ['64 kB', '1.5GB', '100'], jit: ['off'], of_a_patch: ['x'] } }, undefined],
])('the checkout tells what is doubtful in %j', async (options, doubt) => {
  const repo = initRepository(makeFolder(), {
    'src/backend/utils/misc/postgresql.conf.sample': '#work_mem = 4MB\t# min 64kB\n#jit = on\n',
    'mine.sql': '-- @measure\nSELECT 1;\n-- @metric hits lower\nSELECT 1;\n',
  });
  expect(await doubtSettings(options, repo)).toEqual(doubt);
});
