import { Command, CommanderError } from '@commander-js/extra-typings';
import { hasCode, InputError, messageOf, RunError } from '../model/errors';
import { packageVersion } from '../system/paths';
import { addCatalogueCommands } from './catalogue-commands';
import { EXIT } from './contract';
import { addInnerCommands } from './inner-commands';
import { addJobCommands } from './job-commands';
import { addMachineCommands } from './machine-commands';
import { addMeasureCommands } from './measure-commands';
import { say } from './progress';
import { addPsqlCommand } from './psql-command';
import { addSandboxFlag } from './services';
import { addStoredCommands } from './stored-commands';
import { addSuggestCommand } from './suggest-command';
import { addSweepCommand } from './sweep-command';

export async function runProgram(argv: string[]): Promise<void> {
  // A closed pipe or a dropped ssh connection must not keep us from cleaning up.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (!hasCode(error, 'EPIPE', 'EIO')) process.exitCode = EXIT.failed;
    });
  }
  try {
    await buildProgram().parseAsync(argv);
  } catch (error) {
    process.exitCode = report(error);
  }
}

export function buildProgram(): Command {
  const program = new Command('patchbench')
    .description('Is this PostgreSQL patch faster, and can I believe the number?')
    .version(packageVersion())
    .exitOverride();
  for (const add of [
    addMeasureCommands,
    addJobCommands,
    addSweepCommand,
    addSuggestCommand,
    addStoredCommands,
    addPsqlCommand,
    addCatalogueCommands,
    addMachineCommands,
    addInnerCommands,
  ]) {
    add(program);
  }
  addSandboxFlag(program);
  return program;
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  if (error instanceof Error && error.name === 'AbortError') return EXIT.interrupted;
  const isExpected =
    error instanceof InputError ||
    error instanceof RunError ||
    (error instanceof Error && 'syscall' in error);
  say(`patchbench: ${!isExpected && error instanceof Error ? error.stack : messageOf(error)}`);
  return error instanceof InputError ? EXIT.usage : EXIT.failed;
}
