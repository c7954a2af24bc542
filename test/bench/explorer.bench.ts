/** What the explorer finds from the patch alone. The regressions that are set aside go by number, to stay unread. */
import { readFileSync } from 'node:fs';
import { execaSync } from 'execa';
import { beforeAll, describe, test } from 'vitest';
import { percentile, sum } from '../../src/model/collections';
import { linesOfScript } from '../../src/model/exploration';
import { patchbenchIn, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { prepareToExplore } from '../support/survey';
import { drawFunctions, inDrawn } from './drawn';
import { figure } from './figures';
import { FAULTS_SET_ASIDE } from './regressions/faults-set-aside';
import { POOR_CHOICES } from './regressions/poor-choices';
import { REFACTORINGS } from './regressions/refactorings';
import { SET_ASIDE } from './regressions/set-aside';
import { CRASHES, WRONG_RESULTS } from './regressions/special-faults';
import { TUNING } from './regressions/tuning';
import { USED } from './regressions/used';
import { USED_FAULTS } from './regressions/used-faults';

const makeFolder = temporaryFolders();
const HOURS = 3_600_000;
const HUNT = ['--hunt', '--time-limit', '10m'];
beforeAll(prepareToExplore, HOURS);

/** Of a process and all below it, with shared pages divided among them. */
function megabytesOf(pid) {
  const script = `below() { echo $1; for child in $(pgrep -P $1); do below $child; done; }
    for each in $(below ${pid}); do cat /proc/$each/smaps_rollup; done`;
  const sizes = execaSync('bash', ['-c', script], { reject: false }).stdout.match(/(?<=^Pss: +)\d+/gm) ?? [];
  return sum(sizes.map(Number)) / 1024;
}

/** A hunt is told to confirm once it has found a loss, since the rest of its time could only add others. */
async function review(name, edits, flags = []) {
  const cli = patchbenchIn(makeFolder());
  const child = cli.start([
    'run',
    writePatch(makeFolder(), 'planted.patch', edits),
    ...flags,
    '--format',
    'json',
  ]);
  let [megabytes, isExploring] = [0, false];
  child.stderr.on('data', (chunk) => (isExploring = String(chunk).includes('Exploring: ')));
  const watch = setInterval(async () => {
    if (!isExploring) return;
    megabytes = Math.max(megabytes, megabytesOf(child.pid));
    if (!flags.includes('--hunt')) return;
    const [id] = execaSync('ls', [`${cli.home}/runs`]).stdout.split('\n');
    const facts =
      readFileSync(`${cli.home}/runs/${id}/journal.jsonl`, 'utf8').match(/^\{"type":"found".*\}$/gm) ?? [];
    if (facts.map((line) => JSON.parse(line)).some(({ kind, ratio }) => kind === 'loss' && ratio >= 1.5)) {
      await cli.start(['confirm']);
    }
  }, 10_000);
  const { stdout } = await child;
  clearInterval(watch);

  const { outcome, comparisons = [], failures = [], facts = [] } = stdout ? JSON.parse(stdout) : {};
  const loss = Math.max(
    1,
    ...comparisons.flatMap(({ losses, metrics }) =>
      losses.map((metric) => metrics[metric].ratio.estimate ?? Infinity),
    ),
  );
  const progress = facts.findLast(({ type }) => type === 'explored');
  const lines = [
    ...failures,
    ...comparisons.filter(({ losses, isInvalid }) => isInvalid || losses.length > 0),
  ].flatMap(({ reproducer }) => (reproducer ? linesOfScript(reproducer) : []));
  console.log(
    `  ${name}: ${outcome}, ${loss.toFixed(2)}x; explored for ${progress?.seconds.toFixed(0)} s; ${lines.join() || 'no'} lines; ${megabytes.toFixed(0)} MB`,
  );
  return { outcome, comparisons, loss, progress, lines, megabytes };
}

async function reviewAll(patches, flags) {
  const reviews = [];
  for (const [name, edits] of patches) reviews.push(await review(name, edits, flags));
  const all = reviews.flatMap(({ progress }) => progress ?? []);
  const rates = {
    seeding: all.map(({ seeding }) => seeding.candidates / seeding.seconds),
    varying: all.map(
      ({ seeding, candidates, seconds }) => (candidates - seeding.candidates) / (seconds - seeding.seconds),
    ),
  };
  figure('candidates while seeding, median', percentile(rates.seeding, 0.5), 'a second', { least: 50 });
  figure('candidates while varying, median', percentile(rates.varying, 0.5), 'a second', { least: 5 });
  figure('the longest script', Math.max(0, ...reviews.flatMap(({ lines }) => lines)), 'lines', { most: 25 });
  figure('the most memory', Math.max(...reviews.map(({ megabytes }) => megabytes)), 'MB', { most: 2048 });
  return reviews;
}

const numbered = (set) => Object.values(set).map(({ edits }, index) => [`number ${index + 1}`, edits]);

describe.each([
  ['set aside', numbered(SET_ASIDE)],
  ['for tuning', Object.entries({ ...TUNING, ...USED }).map(([name, { edits }]) => [name, edits])],
])('regressions %s', (_, patches) => {
  test.each([
    ['by default', [], 0.5],
    ['in a hunt', HUNT, 0.7],
  ])('%s', { timeout: 4 * HOURS }, async (_how, flags, share) => {
    const confirmed = (await reviewAll(patches, flags)).filter(({ loss }) => loss >= 1.2);
    figure('confirmed', confirmed.length, `of ${patches.length}`, {
      least: Math.ceil(patches.length * share),
    });
  });
});

test.each(Object.entries(POOR_CHOICES))('%s', { timeout: HOURS }, async (name, { edits, shows }) => {
  const ratios = (await review(name, edits)).comparisons.flatMap((each) =>
    each[shows.kind]
      .filter((metric) => shows.metrics.includes(metric))
      .map((metric) => Math.exp(Math.abs(Math.log(each.metrics[metric].ratio.estimate)))),
  );
  figure(`the largest of its ${shows.kind}`, Math.max(1, ...ratios), 'times', { least: shows.least });
});

test.each([
  ['set aside', FAULTS_SET_ASIDE],
  ['for tuning', { ...CRASHES, ...WRONG_RESULTS, ...USED_FAULTS }],
])('faults that need a special input, %s', { timeout: 2 * HOURS }, async (_, faults) => {
  const outcomes = (await reviewAll(numbered(faults))).map(({ outcome }) => outcome);
  figure(
    'found',
    outcomes.filter((outcome) => ['crashes', 'wrong-results'].includes(outcome)).length,
    `of ${outcomes.length}`,
    { least: outcomes.length * 0.8 },
  );
});

test('harmless patches', { timeout: 4 * HOURS }, async () => {
  const drawn = (await drawFunctions(10)).map((each) => [
    each.name,
    [inDrawn(each, '__asm__ volatile("");')],
  ]);
  const outcomes = (await reviewAll([...Object.entries(REFACTORINGS), ...drawn])).map(
    ({ outcome }) => outcome,
  );
  const alarms = outcomes.filter((outcome) =>
    ['crashes', 'wrong-results', 'slower', 'trade-off'].includes(outcome),
  );
  figure('false alarms', alarms.length, 'of 20', { most: 1 });
});
