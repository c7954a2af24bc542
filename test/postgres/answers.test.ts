import { hash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { caveatsOf, foldStacks } from '../../src/measure/instruments/perf';
import { readTranscript } from '../../src/postgres/transcript';
import { messageScanner } from '../../src/postgres/wire';

function message(type, body) {
  const header = Buffer.from(`${type}\0\0\0\0`);
  header.writeUInt32BE(body.length + 4, 1);
  return Buffer.concat([header, Buffer.from(body)]);
}
const row = (text) => message('D', `\0\x01\0\0\0${String.fromCharCode(text.length)}${text}`);
const answer = (rows) =>
  Buffer.concat([...rows.map(row), message('C', `SELECT ${rows.length}\0`), message('Z', 'I')]);

test('the end of an answer is found wherever the stream is cut, and not before', () => {
  const bytes = answer(['Z\0\0\0\x05I', '', 'abc']);
  const property = fc.property(fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 })), (cuts) => {
    const edges = [0, ...cuts.sort((a, b) => a - b), bytes.length];
    const scan = messageScanner(() => undefined);
    const statuses = edges.slice(1).map((end, index) => scan(bytes.subarray(edges[index], end)));
    expect(statuses).toEqual([...cuts.map(() => undefined), 'I'.charCodeAt(0)]);
  });
  fc.assert(property, { seed: 7 });
});

test('a digest ignores the order of rows, but not which rows or how many of each', async () => {
  const { digests } = await readTranscript(
    [
      ['a', 'a', 'b'],
      ['b', 'a', 'a'],
      ['c', 'c', 'b'],
    ].map(answer),
  );
  expect(digests[1].rows).toBe(digests[0].rows);
  expect(digests[1].order).not.toBe(digests[0].order);
  expect(digests[2].rows).not.toBe(digests[0].rows);
});

test('megabytes of rows have the digests that stored runs hold, however they arrive and however often', async () => {
  const rows = Array.from({ length: 30_000 }, (_, index) => String(index).padEnd(120, '"x'));
  function expected(texts) {
    const hashes = texts.map((text) => hash('sha1', JSON.stringify([text])));
    const total = (at) => hashes.reduce((sum, hex) => (sum + parseInt(hex.slice(at, at + 8), 16)) >>> 0, 0);
    return { rows: `SELECT ${texts.length} ${total(0)} ${total(8)}`, order: hash('sha1', hashes.join('')) };
  }
  // A row that differs in one block must also tell in the blocks after it, which are known.
  const answers = [rows, rows, rows.with(0, rows[1]), rows.with(20_000, rows[1])];
  const bytes = Buffer.concat(answers.map(answer));
  for (const size of [65_537, bytes.length]) {
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    expect((await readTranscript(chunks)).digests).toEqual(answers.map(expected));
  }
  for (const texts of answers) {
    expect((await readTranscript([answer(texts)])).digests).toEqual([expected(texts)]);
  }
});

test("perf's stacks are folded from the root, without the compiler's suffixes", async () => {
  const stack = ['postgres ', '\t  4a1 leaf.isra.0', '\t  4b2 [unknown]', '\t  4c3 main', ''];
  expect(await foldStacks([...stack, ...stack], 0.5)).toEqual({ 'main;leaf': 1 });
});

test("no notice is kept but VACUUM's", async () => {
  const notices = ['a warning', 'finished vacuuming "t"'].map((text) => message('N', `M${text}\0\0`));
  expect((await readTranscript([...notices, answer([])])).notices).toEqual(['finished vacuuming "t"']);
});

test('a profile says when it lacks the kernel, or has few samples', () => {
  expect(caveatsOf('cpu-clock\ndummy:u', 100)).toEqual([]);
  expect(caveatsOf('cpu-clock:u\ndummy:u', 100)).toEqual([expect.stringContaining('leave out system time')]);
  expect(caveatsOf('cpu-clock', 99)).toEqual([expect.stringContaining('under 100 samples')]);
});
