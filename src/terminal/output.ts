import { Option } from '@commander-js/extra-typings';
import { analyse } from '../analysis/analyse';
import { isSlowerOrWorse } from '../analysis/outcome';
import { groupBy, unique } from '../model/collections';
import { InputError } from '../model/errors';
import { plural } from '../model/format';
import type { JudgedName } from '../model/metrics';
import { detailsIdOf, type Result } from '../model/result';
import type { Run } from '../model/run';
import { borneOut } from '../report/explored';
import { wrap } from '../report/plain-text';
import { describeNext } from '../report/wording';
import type { Conducted } from '../run/record';
import { withConfirmations } from '../store/exchange';
import { FORMATS, type Format } from '../store/formats';
import { scriptOf } from '../store/script';
import { EXIT } from './contract';
import { findHome } from '../system/paths';
import { print, say } from './progress';

export interface OutputOptions {
  format: Format;
  failOn?: 'slower' | 'unknown';
  /** In place of the run's own. */
  leadBy?: JudgedName;
  /** For a script, in place of the worst. */
  case?: string;
}

export const formatFlag = new Option('--format <FORMAT>', 'of standard output')
  .choices(Object.keys(FORMATS) as Format[])
  .default('text' as const);

export const listFormatFlag = new Option('--format <FORMAT>', 'of standard output')
  .choices(['text', 'json'])
  .default('text');

export const failOnFlag = new Option(
  '--fail-on <OUTCOME>',
  'exit with 3 if the outcome is a trade-off, slower or wrong results; with unknown, also if the run cannot tell',
).choices(['slower', 'unknown'] as const);

export async function printRun(run: Run, options: OutputOptions): Promise<void> {
  const { format, failOn, leadBy } = options;
  if (options.case && format !== 'sql') throw new InputError('--case chooses a script. Add --format sql.');
  const result = analyse(run, leadBy);
  if (leadBy) requireMeasured(result, leadBy);
  const whole = format === 'json' ? await withConfirmations(findHome(), result) : result;
  print(options.case ? scriptOf(result, options.case) : await FORMATS[format].render(whole));
  if (format === 'text') {
    // The mail has only what its readers need of these. The remedies are for whoever made the run.
    const findings = (result.kind === 'bisection' ? [] : result.comparisons).flatMap((each) => each.findings);
    for (const [code, own] of groupBy(findings, (each) => each.code)) {
      say(wrap(`${code}: ${own[0]?.message}`, '! ').join('\n'));
      const { next } = own.find((each) => each.next) ?? {};
      if (next) say(`Next, for ${code}: ${describeNext(next, run.id)}`);
    }
    if (result.outcome === 'crashes' || borneOut(result).length > 0) {
      say(`Its script: patchbench show ${run.id} --format sql`);
    }
    say(`More: patchbench show ${detailsIdOf(result)} --format details`);
  }
  const [tripped] = result.sides.flatMap(({ name, outcome }) =>
    failOn && outcome && (outcome === failOn || isSlowerOrWorse(outcome)) ? `"${name}" is ${outcome}` : [],
  );
  if (!tripped) return;
  say(`--fail-on ${failOn}: the outcome of ${tripped}.`);
  process.exitCode = EXIT.tripped;
}

function requireMeasured({ comparisons, kind }: Result, metric: JudgedName): void {
  if (kind === 'bisection') {
    throw new InputError("A bisection's steps were chosen by its own metric. Leave out --metric.");
  }
  const measured = unique(comparisons.flatMap(({ metrics }) => Object.keys(metrics)));
  if (measured.includes(metric) || measured.length === 0) return;
  throw new InputError(`This run did not measure ${metric}. Use one of ${measured.join(', ')}.`);
}

/** For a gate or a merge: what was not measured might have been slower. */
export function requireWhole(run: Run): void {
  const { cases, matrixSize, shard } = run.plan;
  const missing = shard ? 0 : matrixSize - cases.length;
  if (run.status === 'complete' && missing === 0) return;
  const cause =
    missing > 0
      ? `lacks ${missing} of its ${matrixSize} cases. Merge all of its shards.`
      : `${run.status === 'failed' ? 'has failed' : `is ${run.status}`}, so not all of it was measured.`;
  say(`patchbench: run ${run.id} ${cause}`);
  process.exitCode = EXIT.failed;
}

/** Prints what was measured, says once what went wrong, and sets the exit status. */
export async function finishRun(
  { run, error, isCancelled }: Conducted,
  options: OutputOptions,
): Promise<void> {
  const isComplete = run.status === 'complete';
  const { outcome, failures } = analyse(run);
  const hasNothing = run.samples.length === 0 && !isComplete && outcome !== 'crashes';
  const isEmpty =
    hasNothing &&
    (['text', 'details'].includes(options.format) || (!!run.plan.search && options.format !== 'json'));
  if (!isEmpty && !(error instanceof InputError)) await printRun(run, options);

  const saved = `with ${plural(run.samples.length, 'sample')} saved`;
  const resume = `"patchbench resume ${run.id}" goes on from there.`;
  if (isCancelled) {
    say(`Interrupted, ${saved}. ${isComplete ? 'The run is still complete.' : resume}`);
    process.exitCode = EXIT.interrupted;
  } else if (isComplete) {
    requireWhole(run);
  } else {
    for (const { message } of failures) say(`patchbench: ${message}`);
    if (run.samples.length > 0) say(`The run failed, ${saved}. ${resume}`);
    process.exitCode = EXIT.failed;
  }
  if (error instanceof Error) throw error;
}
