import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { conditionsOver, findDroppedHunks } from '../../src/c-source/conditionals';
import { classifyHunks } from '../../src/c-source/hunks';
import { findReadSites } from '../../src/c-source/outline';

test('only real calls count as read-stream callers', async () => {
  const { streamCalls, readLoops } = await findReadSites(`/* é read_stream_begin_relation(0) */
extern ReadStream *read_stream_begin_relation(int flags);
ReadStream *
read_stream_begin_smgr_relation(int flags)
{
	return read_stream_begin_relation(flags);
}
static void *
scan(List *list)
{
	elog(LOG, "read_stream_begin_relation(%d)", 1); // read_stream_begin_relation(2)
	foreach(cell, list)
	{
		stream = read_stream_begin_smgr_relation(0);
	}
	ReadBufferExtended(rel, 0);
	for (;;)
		buffer = ReadBufferExtended(rel, 1);
	read_stream_begin_relation(0);
}
`);
  expect(streamCalls).toEqual([
    { line: 14, function: 'scan' },
    { line: 19, function: 'scan' },
  ]);
  expect(readLoops).toEqual([{ line: 18, function: 'scan' }]);
});

const FILE = [
  '#include "a.h"',
  '#define LIMIT 10',
  'static int table[] = {',
  '\t1,',
  '};',
  'int',
  'scan(void)',
  '{',
  '\t/* why */',
  '\treturn LIMIT;',
  '}',
  'static inline int other(void);',
  '',
];

test.each([
  ['a statement', 'src/a.c', 10, 1, ['\treturn 0;'], 'body'],
  ['a removed statement', 'src/a.c', 10, 1, [], 'body'],
  ['a comment', 'src/a.c', 9, 1, ['\t/* why not */'], 'inert'],
  ['a new include', 'src/a.c', 2, 0, ['#include "b.h"'], 'inert'],
  ["a macro's value", 'src/a.c', 2, 1, ['#define LIMIT 20'], 'opaque'],
  ['a new macro, which may switch on old code', 'src/a.h', 2, 0, ['#define LOCK_DEBUG'], 'opaque'],
  ['a new #if around old code', 'src/a.c', 6, 0, ['#if 0'], 'opaque'],
  ['a new row of a table', 'src/a.c', 5, 0, ['\t2,'], 'opaque'],
  ['an inline function', 'src/a.h', 10, 1, ['\treturn 0;'], 'opaque'],
  ['a new prototype', 'src/a.h', 2, 0, ['extern void other(void);'], 'inert'],
  [
    'a new type',
    'src/a.h',
    2,
    0,
    ['typedef struct A', '{', '\tint a;', '} A;', 'static int n = 0;'],
    'inert',
  ],
  ["a prototype's attribute", 'src/a.c', 12, 1, ['static pg_noinline int other(void);'], 'opaque'],
  ['a new attribute of an old function', 'src/a.c', 2, 0, ['pg_noinline int scan(void);'], 'opaque'],
  [
    'a new catalog index',
    'src/a.h',
    2,
    0,
    ['DECLARE_INDEX(a_index, 9, AId, a, btree(n int4_ops));'],
    'opaque',
  ],
  ['a grammar', 'src/gram.y', 10, 1, ['x'], 'opaque'],
  ['a test', 'src/test/regress/a.c', 10, 1, ['x'], 'inert'],
])('a change to %s', async (_, file, line, oldCount, added, kind) => {
  const range = {
    oldStart: oldCount ? line : line - 1,
    oldCount,
    newStart: added.length ? line : line - 1,
    newCount: added.length,
  };
  const [hunk] = await classifyHunks(
    file,
    [range],
    FILE.join('\n'),
    FILE.toSpliced(line - 1, oldCount, ...added).join('\n'),
  );
  expect(hunk.kind).toBe(kind);
  if (kind === 'body') expect(hunk.functions).toEqual(['scan']);
});

const GUARDED = [
  '#ifndef A_H',
  '#define A_H',
  '#if defined(ON) && \\',
  '\t!defined(OFF)',
  'a;',
  '#else /* why */',
  'b;',
  '#endif',
  'c;',
  '#endif',
];

test.each([
  ['a line in an arm that is kept', 5, 1, ['x;'], undefined],
  [
    'a line in an arm that is dropped',
    7,
    1,
    ['x;'],
    { directive: '#if defined(ON) && !defined(OFF)', isElse: true },
  ],
  ['a removal there', 7, 1, [], { directive: '#if defined(ON) && !defined(OFF)', isElse: true }],
  [
    'a new block for another machine',
    9,
    0,
    ['#ifdef OFF', 'x;', '#endif'],
    { directive: '#ifdef OFF', isElse: false },
  ],
  ['a new arm', 6, 0, ['#elif OFF', 'x;'], { directive: '#elif OFF', isElse: false }],
  ['a new arm that takes old code with it', 5, 0, ['#elif OFF', 'x;'], undefined],
  ['a block and a line outside it', 9, 0, ['#ifdef OFF', 'x;', '#endif', 'y;'], undefined],
])('the preprocessor decides whether %s is in the build', async (_, line, oldCount, added, condition) => {
  const hunk = { oldStart: line, oldCount, newStart: line, newCount: added.length };
  const texts = [GUARDED, GUARDED.toSpliced(line - 1, oldCount, ...added)].map((lines) => lines.join('\n'));
  const preprocess = async (input) =>
    execFileSync('cc', ['-DON', '-E', '-dM', '-xc', '-'], { input }).toString();
  expect(await findDroppedHunks([hunk], ...texts, preprocess)).toEqual(
    condition ? [{ hunk, condition }] : [],
  );
  expect(conditionsOver([hunk], ...texts).map(({ directive }) => directive)).not.toContain('#ifndef A_H');
});
