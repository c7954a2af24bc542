import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { PRESETS } from '../../src/model/disk-profile';
import { InputError } from '../../src/model/errors';
import { recipeOf } from '../../src/model/recipe';
import { readRecipe, readRunFile } from '../../src/store/exchange';
import { openJournal, readRun } from '../../src/store/journal';
import { mergeRuns } from '../../src/store/merge';
import { parseRun, TORN_NOTE } from '../../src/store/run-format';
import { deleteRun, storeRun } from '../../src/store/store';
import { findHome } from '../../src/system/paths';
import { processIdentity } from '../../src/system/procfs';
import { temporaryFolders } from '../support/folders';
import { makeLargeRun, makeRun, pairsAround } from '../support/runs';

const makeFolder = temporaryFolders();
const RUN = makeRun({ pairs: () => pairsAround({ elapsedMs: 200 }, { elapsedMs: 100 }) });
const asFile = (content) => `${makeFolder({ file: content })}/file`;

async function stored() {
  const home = findHome(makeFolder());
  await storeRun(home, RUN);
  const [header, journal] = ['run.json', 'journal.jsonl'].map((name) => path.join(home.runs, RUN.id, name));
  return { home, header, journal };
}

test('a run comes back as it was stored, and as it was exported', async () => {
  expect(await readRun((await stored()).home, RUN.id)).toEqual(RUN);
  expect(await readRunFile(asFile(JSON.stringify(analyse(RUN))))).toEqual(RUN);
});

test('a journal cut anywhere keeps every whole record, and notes a torn one', async () => {
  const files = await stored();
  const [header, journal] = [readFileSync(files.header, 'utf8'), readFileSync(files.journal)];
  const property = fc.property(fc.nat(journal.length), fc.nat(3), (length, zeros) => {
    const cut = Buffer.concat([journal.subarray(0, length), Buffer.alloc(zeros)]);
    const { run } = parseRun(header, cut, 'run');
    expect(run.samples).toEqual(RUN.samples.slice(0, cut.toString().split('\n').length - 1));
    expect(analyse(run).notes.includes(TORN_NOTE)).toBe(cut.length > 0 && cut.at(-1) !== 10);
  });
  fc.assert(property, { seed: 5 });
});

test('any damaged byte gives a run that can be analysed, or a message', async () => {
  const files = await stored();
  const property = fc.property(fc.boolean(), fc.nat(), fc.nat(255), (inHeader, at, byte) => {
    const [header, journal] = [readFileSync(files.header), readFileSync(files.journal)];
    const target = inHeader ? header : journal;
    target[at % target.length] = byte;
    try {
      return analyse(parseRun(header.toString(), journal, 'run').run).samples.length <= RUN.samples.length;
    } catch (error) {
      return error instanceof InputError && error.message.includes('left as it is');
    }
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});

test('a journal that two writers have damaged opens with every record that is whole', async () => {
  const { home, journal } = await stored();
  const lines = readFileSync(journal, 'utf8').split('\n');
  lines[1] = lines[0].slice(0, 30) + lines[1];
  lines[2] = '\0'.repeat(40) + lines[2];
  lines[3] = lines[3].slice(20);
  writeFileSync(journal, lines.join('\n'));
  const run = await readRun(home, RUN.id);
  expect(run.samples).toEqual(RUN.samples.toSpliced(3, 1));
  expect(analyse(run).notes).toEqual([expect.stringContaining('damaged in 3 lines, from line 2')]);
});

test('of two writers at once, one is refused, and nothing that the other saves is lost', async () => {
  const { home } = await stored();
  for (let pair = 4; pair < 24; pair++) {
    const attempts = await Promise.allSettled([1, 2].map(() => openJournal(home, RUN.id, () => undefined)));
    expect(attempts.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
      expect.stringContaining('still going on'),
    ]);
    await using open = attempts.find(({ value }) => value).value;
    await expect(deleteRun(home, RUN.id)).rejects.toThrow('still going on');
    await open.save({ type: 'sample', ...RUN.samples[0], pair });
  }
  expect((await readRun(home, RUN.id)).samples).toHaveLength(28);
});

test("a run is live while its journal is locked, whatever its process's id", async () => {
  const { home } = await stored();
  const statusNow = async () => (await readRun(home, RUN.id)).status;
  for (const writer of ['1 1 another container', processIdentity(process.pid)]) {
    {
      await using open = await openJournal(home, RUN.id, () => undefined);
      await open.save({ type: 'start', at: '', process: writer });
      expect([open.run.status, await statusNow()]).toEqual(['running', 'running']);
    }
    expect(await statusNow()).toBe('interrupted');
  }
});

test('a reader that is asking for the lock is not taken for a writer', async () => {
  const { home, journal } = await stored();
  const reader = spawn('flock', ['--shared', journal, 'sh', '-c', 'echo; sleep 0.1']);
  await once(reader.stdout, 'data');
  await using open = await openJournal(home, RUN.id, () => undefined);
  expect(open.run.id).toBe(RUN.id);
});

test('writing goes on after a torn record', async () => {
  const { home, journal } = await stored();
  writeFileSync(journal, '{"type":"sam', { flag: 'a' });
  {
    await using open = await openJournal(home, RUN.id, () => undefined);
    await open.save({ type: 'sample', ...RUN.samples[0], pair: 4 });
  }
  const run = await readRun(home, RUN.id);
  expect([run.samples.length, analyse(run).notes]).toEqual([9, [TORN_NOTE]]);
});

test.each([
  [
    'header',
    (text) => text.replace('"formatVersion": 1', '"formatVersion": 2'),
    /formatVersion 2, from a newer Patchbench/,
  ],
  ['journal', (text) => `${text}{"type":"novelty"}\n`, /type "novelty"\), and may be from a newer one/],
  ['header', (text) => text.replace('"io_uring"', '"novelty"'), /ioMethod.*may be from a newer one/],
  ['journal', (text) => text.replace('"fuse"', '"novelty"'), /type "disk"\), and may be from a newer one/],
])('a %s that is newer is refused and left alone', async (which, spoil, message) => {
  const files = await stored();
  const spoilt = spoil(readFileSync(files[which], 'utf8'));
  writeFileSync(files[which], spoilt);
  await expect(openJournal(files.home, RUN.id, () => undefined)).rejects.toThrow(message);
  expect(readFileSync(files[which], 'utf8')).toBe(spoilt);
});

describe('recipes', () => {
  const recipe = recipeOf(RUN.plan);

  test('are read with a BOM and CRLF', async () => {
    expect(
      await readRecipe(asFile(`\uFEFF${JSON.stringify(recipe, null, 2).replaceAll('\n', '\r\n')}`)),
    ).toEqual(recipe);
  });

  test('are told from runs, and runs from them', async () => {
    await expect(readRunFile(asFile(JSON.stringify(recipe)))).rejects.toThrow(
      'is a recipe, not a run. It is for "patchbench run --recipe"',
    );
    await expect(readRecipe(asFile(JSON.stringify(RUN)))).rejects.toThrow('is a run, not a recipe');
  });

  test.each([
    [
      { readMs: { ...PRESETS[0].readMs, p10: null } },
      /damaged.*diskProfiles.0.readMs.p10: .*expected number, received null/,
    ],
    [{ flushMs: undefined }, /damaged.*diskProfiles.0.flushMs: .*expected number/],
    [{ novelty: 1 }, /diskProfiles.0: Unrecognized key: "novelty".*may be from a newer/],
  ])('name the field within a disk profile that has %j', async (change, message) => {
    const conditions = { diskProfiles: [{ ...PRESETS[0], ...change }] };
    await expect(readRecipe(asFile(JSON.stringify({ ...recipe, conditions })))).rejects.toThrow(message);
  });

  test('that are not JSON are refused in one line', async () => {
    await expect(readRecipe(asFile('{\n"a":\nNaN\n}'))).rejects.toThrow(/^.*is not JSON.*left as it is\.$/);
  });

  test('name a misspelt condition rather than ignore it', async () => {
    await expect(readRecipe(asFile(JSON.stringify({ ...recipe, conditions: { rep: 3 } })))).rejects.toThrow(
      /conditions: Unrecognized key: "rep"/,
    );
  });
});

describe('merging', () => {
  const whole = makeLargeRun();
  function shard(index) {
    const cases = whole.plan.cases.filter((_, position) => position % 2 === index);
    const isMine = ({ caseId }) => caseId === undefined || cases.some(({ id }) => id === caseId);
    return {
      ...whole,
      id: `shard-${index}`,
      plan: { ...whole.plan, cases },
      samples: whole.samples.filter(isMine),
      facts: whole.facts.filter(isMine),
    };
  }

  test('two shards give the comparisons of the whole', () => {
    const merged = mergeRuns([shard(1), shard(0)]);
    expect(merged.status).toBe('complete');
    expect(analyse(merged).comparisons).toEqual(analyse(whole).comparisons);
  });

  test('a missing shard is said', () => {
    expect(analyse(mergeRuns([shard(0)]))).toMatchObject({
      status: 'interrupted',
      notes: expect.arrayContaining([expect.stringContaining('24 of the 48 cases')]),
    });
  });

  test('a shard given twice, or of another run, is refused', () => {
    expect(() => mergeRuns([shard(0), shard(0)])).toThrow(/same case/);
    expect(() => mergeRuns([shard(0), RUN])).toThrow(/different workloads/);
  });
});
