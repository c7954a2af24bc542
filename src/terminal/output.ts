import { Option } from 'commander';
import { analyse } from '../analysis/analyse';
import { InputError } from '../model/errors';
import { plural } from '../model/format';
import type { Run } from '../model/run';
import type { Conducted } from '../run/conduct';
import { FORMATS, type Format } from '../run/render';
import { EXIT } from './host';
import { print, say } from './progress';

export interface OutputOptions {
  format: Format;
  failOn?: 'slower';
}

export function formatOption(choices: readonly string[] = Object.keys(FORMATS)): Option {
  return new Option('--format <FORMAT>', 'of standard output').choices(choices).default('text');
}

export function failOnOption(): Option {
  return new Option('--fail-on <VERDICT>', 'exit with 3 if any comparison is slower, or invalid').choices([
    'slower',
  ]);
}

export async function printRun(run: Run, { format, failOn }: OutputOptions): Promise<void> {
  const result = analyse(run);
  print(await FORMATS[format].render(result));
  // A gate that a wrong result could pass would be no gate.
  const tripped = result.comparisons.filter(
    ({ verdict }) => failOn && (verdict === failOn || verdict === 'invalid'),
  );
  if (tripped.length === 0) return;
  say(
    `--fail-on ${failOn}: ${tripped.map(({ workload, verdict }) => `${workload} is ${verdict}`).join(', ')}.`,
  );
  process.exitCode = EXIT.tripped;
}

/** Prints what was measured, says once what went wrong, and sets the exit status. */
export async function finishRun({ run, error }: Conducted, options: OutputOptions): Promise<void> {
  const isEmptyText = options.format === 'text' && run.samples.length === 0 && run.status !== 'complete';
  if (!isEmptyText && !(error instanceof InputError)) await printRun(run, options);
  if (run.status === 'complete') return;

  const resume = `"patchbench resume ${run.id}" goes on from there.`;
  if (run.status === 'interrupted') {
    say(`Interrupted, with ${plural(run.samples.length, 'sample')} saved. ${resume}`);
    process.exitCode = EXIT.interrupted;
    return;
  }
  for (const { message } of analyse(run).failures) say(`patchbench: ${message}`);
  if (run.samples.length > 0) {
    say(`The run failed, with ${plural(run.samples.length, 'sample')} saved. ${resume}`);
  }
  process.exitCode = EXIT.failed;
  if (error instanceof Error) throw error;
}
