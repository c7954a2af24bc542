/** Reviews on a base that is 50 commits from a surveyed one. With PATCHBENCH_SEED, its builds may be in the cache. */
import { readFileSync } from 'node:fs';
import { execaSync } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { patchbenchIn, said } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders, writeFiles } from '../support/folders';
import { git } from '../support/git';
import { atStartOf, spin } from '../support/planted';
import { prepareToExplore } from '../support/survey';
import { figure } from './figures';
import { cloneFurtherOn, NEW_FUNCTION } from './nearby-base';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
let clone;

beforeAll(async () => {
  await prepareToExplore();
  clone = cloneFurtherOn(makeFolder(), process.env.PATCHBENCH_SEED ?? Date.now() % 100_000);
}, 3_600_000);

/** Each begins with its line of progress. */
const PHASES = Object.entries({
  survey: /^(Using the survey|Finding out)/,
  choice: /^Chosen: /,
  search: /^(Trying |Looking for|Comparing the rows)/,
  'counting builds': /^Building .* to (count its work|compare its plans)/,
});
const TICKS = Number(execaSync('getconf', ['CLK_TCK']).stdout);

/** Of a process, and of its children that have ended. */
function cpuSecondsOf(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
  return ticks.reduce((total, each) => total + Number(each), 0) / TICKS;
}

function patchOf([file, text, replacement]) {
  writeFiles(clone, { [file]: readFileSync(`${clone}/${file}`, 'utf8').replace(text, replacement) });
  const patch = `${makeFolder()}/any.patch`;
  git(clone, 'diff', `--output=${patch}`);
  git(clone, 'checkout', '--', file);
  return patch;
}

// The first pays for bringing the explorer's build up to the base, and the second for the survey's.
test.each([
  ['a function that the commits left alone', 'nodeSetOp.c', 'set_output_count', false],
  ['a function that the commits added', 'nodeSetOp.c', NEW_FUNCTION, true],
  ['a function that many workloads run', 'nodeModifyTable.c', 'ExecInsert', false],
])('a review of %s', async (what, file, name, isInDoubt) => {
  const run = ['run', patchOf(atStartOf(`executor/${file}`, name, spin(20))), '--repo', clone];
  await cli.json([...run, ...QUICK, '--workload', 'cached_scan', '--reps', '1', '--no-layouts']);

  const child = cli.start([...run, '--disk', 'local']);
  const marks = [{ phase: 'start', at: Date.now(), cpu: 0 }];
  const mark = (phase) => marks.push({ phase, at: Date.now(), cpu: cpuSecondsOf(child.pid) });
  child.stderr.on('data', (chunk) => {
    for (const line of String(chunk).split('\n')) {
      const [phase] = PHASES.find(([, pattern]) => pattern.test(line)) ?? [];
      if (phase && phase !== marks.at(-1).phase) mark(phase);
    }
  });
  const progress = await said(child, /Exploring: /);
  mark('exploring');
  child.kill('SIGINT');
  await child;

  for (const [index, { at, cpu }] of marks.slice(1).entries()) {
    const began = marks[index];
    const [seconds, cpuSeconds] = [(at - began.at) / 1000, cpu - began.cpu];
    console.log(`  ${began.phase}: ${seconds.toFixed(0)} s, ${cpuSeconds.toFixed(0)} s of CPU`);
  }
  console.log(progress.replace(/^/gm, '    '));
  expect(progress).not.toContain('Finding out');
  expect(progress).toMatch(/^Chosen: /m);
  if (!isInDoubt) expect(progress).not.toContain('Using the survey');
  figure(`from the build to exploring, for ${what}`, (marks.at(-1).at - marks[0].at) / 1000, 's', {
    most: 60,
  });
});
