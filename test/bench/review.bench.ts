/** Reviews of patches that come with no workload. PATCHBENCH_SEED draws other functions. */
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { percentile } from '../../src/model/collections';
import { patchbenchIn, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { SHARED_HOME } from '../support/places';
import { drawFunctions, inDrawn } from './drawn';
import { figure } from './figures';
import { TRADE_OFFS } from './trade-offs';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const HOURS = 3_600_000;
const patchOf = (...edits) => writePatch(makeFolder(), 'planted.patch', edits);
const count = (items, holds) => items.filter(holds).length;
const outcomeOf = (comparisons) =>
  comparisons
    .map((each) => `${each.workload} ${each.verdict} ${each.speedup.estimate.toFixed(3)}`)
    .join(', ') || 'nothing';
const isSlower = ({ verdict }) => verdict === 'slower';

// The names are those of the symbols, so that no header is needed.
const TWENTY_MICROSECONDS = `{ extern int spin_clock(int, long *) __asm__("clock_gettime"); long t[2], end; spin_clock(1, t); end = t[0] * 1000000000 + t[1] + 20000; do spin_clock(1, t); while (t[0] * 1000000000 + t[1] < end); }`;

async function timed(args) {
  const began = Date.now();
  const { stdout, stderr, exitCode } = await cli.start([...args, '--format', 'json']);
  if (exitCode !== 0) console.log(`    ${stderr.split('\n').at(-1)}`);
  return { output: stdout ? JSON.parse(stdout) : undefined, seconds: (Date.now() - began) / 1000 };
}

test('the first review on a base', async () => {
  const patch = patchOf([
    'src/backend/executor/nodeSetOp.c',
    /^ExecSetOp\(.*\n\{/m,
    `$&\n\t${TWENTY_MICROSECONDS}`,
  ]);
  for (const kind of ['survey', 'coverage', 'reach', 'call-counting']) {
    rmSync(`${SHARED_HOME}/cache/${kind}`, { recursive: true, force: true });
  }
  const began = Date.now();
  const { comparisons } = await cli.json(['run', patch, '--no-explore'], { env: { CCACHE_DISABLE: '1' } });
  console.log(`  ${outcomeOf(comparisons)}`);
  figure('beyond the build of the base', (Date.now() - began) / 1000, 's', { most: 600 });
});

test('forty functions', { timeout: 4 * HOURS }, async () => {
  const reviews = [];
  for (const { file, name } of await drawFunctions(40)) {
    const patch = patchOf(inDrawn({ file, name }, TWENTY_MICROSECONDS));
    const search = await timed(['suggest', patch]);
    const run = await timed(['run', patch, '--no-explore']);
    const comparisons = run.output?.comparisons ?? [];
    const rates = search.output?.filter(({ isChosen }) => isChosen).map(({ runsPerMs }) => runsPerMs);
    console.log(
      `  ${name}: ${outcomeOf(comparisons)}; ${rates} runs a ms; ${search.seconds.toFixed(0)} + ${run.seconds.toFixed(0)} s`,
    );
    reviews.push({ comparisons, searchSeconds: search.seconds, seconds: search.seconds + run.seconds });
  }
  const having = (holds) => count(reviews, ({ comparisons }) => comparisons.some(holds));
  figure(
    'reached',
    having(({ reach }) => reach === 'reached'),
    'of 40',
    { least: 36 },
  );
  figure('slower', having(isSlower), 'of 40', { least: 32 });
  for (const [name, field, most] of [
    ['suggest', 'searchSeconds', 60],
    ['a review', 'seconds', 180],
  ]) {
    const times = reviews.map((each) => each[field]);
    figure(`${name}, median`, percentile(times, 0.5), 's');
    figure(`${name}, longest`, Math.max(...times), 's', { most });
  }
});

test.each(TRADE_OFFS)('a trade-off: $name', async ({ edits }) => {
  const { output, seconds } = await timed(['run', patchOf(...edits)]);
  console.log(`  ${outcomeOf(output.comparisons)}; ${seconds.toFixed(0)} s`);
  expect(output.outcome).toBe('trade-off');
});
