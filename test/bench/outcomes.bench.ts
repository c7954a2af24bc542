/** What a review says from the patch alone, without the explorer. PATCHBENCH_SEED draws other harmless patches. */
import { expect, test } from 'vitest';
import { patchbenchIn, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { FALSE_ALL_CLEARS } from './all-clears';
import { CORRUPTIONS } from './corruptions';
import { drawFunctions, inDrawn } from './drawn';
import { figure } from './figures';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const HOURS = 3_600_000;

async function review(name, edits, flags = []) {
  const began = Date.now();
  const patch = writePatch(makeFolder(), 'planted.patch', edits);
  const { stdout, stderr, exitCode } = await cli.start([
    'run',
    patch,
    '--no-explore',
    '--fail-on',
    'slower',
    ...flags,
    '--format',
    'json',
  ]);
  const result = stdout ? JSON.parse(stdout) : {};
  const said = result.id
    ? (await cli.start(['show', result.id])).stdout.split('\n\n')[0]
    : stderr.slice(-500);
  console.log(
    `  ${name}: exit ${exitCode}, ${((Date.now() - began) / 1000).toFixed(0)} s. ${said.replace(/\s+/g, ' ')}`,
  );
  return { ...result, exitCode };
}

for (const [kind, { patches, flags, reason, loses, countsRemoved, ...wanted }] of Object.entries(
  FALSE_ALL_CLEARS,
)) {
  test.each(Object.entries(patches))(`${kind}: %s`, async (name, edits) => {
    const { outcome, exitCode, doubts, comparisons, exercised, failures } = await review(name, edits, flags);
    expect({ outcome, exitCode }).toEqual(wanted);
    if (outcome === 'crashes') {
      expect(failures[0].reproducer).toContain(failures[0].statement.split('\n')[0].slice(0, 20));
    }
    if (reason) expect(doubts[0].reason).toMatch(reason);
    if (loses) expect(comparisons.flatMap(({ losses }) => losses)).toContain(loses);
    if (countsRemoved) expect(exercised[0].linesReached).toBeGreaterThan(0);
  });
}

test('corrupted values', { timeout: HOURS }, async () => {
  const outcomes = [];
  for (const [name, edits] of Object.entries(CORRUPTIONS)) outcomes.push((await review(name, edits)).outcome);
  const found = outcomes.filter((outcome) => outcome === 'wrong-results').length;
  figure('wrong-results', found, `of ${outcomes.length}`, { least: Math.ceil(outcomes.length * 0.9) });
});

test('harmless patches', { timeout: 2 * HOURS }, async () => {
  const outcomes = [];
  for (const drawn of await drawFunctions(20)) {
    outcomes.push((await review(drawn.name, [inDrawn(drawn, '__asm__ volatile("");')])).outcome);
  }
  const alarms = outcomes.filter((outcome) =>
    ['crashes', 'wrong-results', 'slower', 'trade-off'].includes(outcome),
  );
  figure('false alarms', alarms.length, 'of 20', { most: 1 });
  figure('with no workload found', outcomes.filter((outcome) => !outcome).length, 'of 20');
  figure('no-change', outcomes.filter((outcome) => outcome === 'no-change').length, 'of 20');
});
