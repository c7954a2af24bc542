import type { Command } from '@commander-js/extra-typings';
import { execa } from 'execa';
import { withPsql } from '../run/open-psql';
import { amended } from '../run/record';
import { readRun } from '../store/journal';
import { findRunId } from '../store/store';
import { signalProcess } from '../system/processes';
import { commandPid } from '../system/sandbox';
import { EXIT } from './contract';
import { movedFlag } from './run-options';
import { terminalServices } from './services';

export function addPsqlCommand(program: Command): void {
  program
    .command('psql')
    .description("open psql on one side of a run, with a copy of a case's data; :measure has the timed SQL")
    .argument('<RUN>', 'a run, or a unique part of its id')
    .argument('<SIDE>', 'such as base or patch')
    .argument('[ARGUMENT...]', 'for psql, after --')
    .option('--case <ID>', 'such as c2, if the run has several')
    .addOption(movedFlag)
    .action(async (wanted, side, more, options) => {
      let isInPsql = false;
      // There, Ctrl-C cancels a statement.
      const services = terminalServices((name) => isInPsql && name === 'SIGINT');
      const run = await readRun(services.home, await findRunId(services.home, wanted));
      await withPsql(
        { ...run, plan: amended(run.plan, options) },
        { side, caseId: options.case, arguments: more },
        services,
        async ({ argv: [file = '', ...args], cwd, env, isEnvWhole }, sandbox) => {
          isInPsql = true;
          const psql = execa(file, args, {
            cwd,
            env,
            extendEnv: !isEnvWhole,
            // In the terminal's own session, the patch's psql could type commands for the user's shell.
            detached: !!sandbox,
            stdio: 'inherit',
            reject: false,
            cancelSignal: services.signal,
          });
          const cancel = (): void => signalProcess(psql.pid && commandPid(psql.pid, sandbox), 'SIGINT');
          if (sandbox) process.on('SIGINT', cancel);
          const { failed } = await psql;
          process.off('SIGINT', cancel);
          isInPsql = false;
          if (failed) process.exitCode = services.signal.aborted ? EXIT.interrupted : EXIT.failed;
        },
      );
    });
}
