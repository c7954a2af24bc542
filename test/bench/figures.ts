import { expect } from 'vitest';
import { formatNumber } from '../../src/model/format';

/** Prints a figure, and fails the benchmark at its end if the figure misses its target. */
export function figure(name, value, unit, { least, most } = {}) {
  const target = [least !== undefined && `at least ${least}`, most !== undefined && `at most ${most}`]
    .filter(Boolean)
    .join(', ');
  console.log(`${name}: ${formatNumber(value)} ${unit}${target ? ` (${target})` : ''}`);
  expect
    .soft(value >= (least ?? -Infinity) && value <= (most ?? Infinity), `${name} misses its target`)
    .toBe(true);
}

/** Runs the command line, and times its phases by the lines of progress. */
export async function timedRun(cli, args, options) {
  const start = Date.now();
  const child = cli.start([...args, '--format', 'json'], options);
  const phases = {};
  let [phase, since] = ['plan', start];
  const enter = (next) => {
    phases[phase] = (phases[phase] ?? 0) + (Date.now() - since) / 1000;
    [phase, since] = [next, Date.now()];
  };
  const NAMES = { Building: 'build', Loading: 'load', Preparing: 'provision', Checking: 'reach' };
  child.stderr.on('data', (chunk) => {
    for (const line of String(chunk).split('\n')) {
      enter(line.includes(', pair ') ? 'between samples' : (NAMES[line.split(' ')[0]] ?? phase));
    }
  });
  const { stdout, stderr, exitCode } = await child;
  enter('');
  expect(exitCode, stderr).toBe(0);

  const result = JSON.parse(stdout);
  const { samples } = result;
  phases.timed = samples.reduce((total, { elapsedMs, repeats }) => total + elapsedMs * repeats, 0) / 1000;
  phases['between samples'] -= phases.timed;
  const startOf = ({ startedAt }) => Date.parse(startedAt);
  return {
    result,
    phases,
    seconds: (Date.now() - start) / 1000,
    firstSampleSeconds: (startOf(samples[0]) - start) / 1000,
    // The reach pass comes after the first pair, and is a phase of its own.
    gapsSeconds: samples
      .slice(1)
      .map((sample, index) => (startOf(sample) - startOf(samples[index]) - samples[index].elapsedMs) / 1000)
      .toSpliced(1, 1),
  };
}

export function printPhases(name, phases) {
  console.log(
    `${name}: ${Object.entries(phases)
      .map(([phase, seconds]) => `${phase} ${seconds.toFixed(1)} s`)
      .join(', ')}`,
  );
}
