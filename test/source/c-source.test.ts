import { expect, test } from 'vitest';
import { findReadSites } from '../../src/source/c-outline';
import { classifyHunks } from '../../src/source/hunks';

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
