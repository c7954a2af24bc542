import type { Command } from '@commander-js/extra-typings';
import { diskState } from '../disk/disk';
import { installedHelper } from '../disk/helper-session';
import { clean } from '../machine/clean';
import { diagnose, formatDiagnosis } from '../machine/doctor';
import { exists } from '../system/files';
import { EXIT } from './contract';
import { listFormatFlag } from './output';
import { addProbeCommands } from './probe-commands';
import { print, printJson } from './progress';
import { terminalServices } from './services';

export function addMachineCommands(program: Command): void {
  program
    .command('doctor')
    .description('say what this machine lacks, and how to install it')
    .addOption(listFormatFlag)
    .action(async ({ format }) => {
      const diagnosis = await diagnose();
      if (format === 'json') printJson(diagnosis);
      else print(formatDiagnosis(diagnosis));
      if (diagnosis.checks.some(({ state }) => state === 'missing')) process.exitCode = EXIT.failed;
    });

  program
    .command('clean')
    .description('remove what a killed run left; stored runs stay')
    .option('--caches', 'also remove cached builds and data')
    .action((options) => cleanAndTell(options));

  const disk = program.command('disk').description('inspect or manage the delayed disk');
  disk
    .command('status', { isDefault: true })
    .description('say whether the disk is up and the helper installed')
    .addOption(listFormatFlag)
    .action(async ({ format }) => {
      const [state, helper] = [await diskState(), await installedHelper()];
      const isInstalled = await exists(helper);
      if (format === 'json') return printJson({ ...state, helper, isInstalled });
      const unmounted = state.present ? 'The delayed disk is half up.' : 'No delayed disk is up.';
      print(state.mountPoint ? `The delayed disk is up, at ${state.mountPoint}.` : unmounted);
      print(isInstalled ? `The helper is ${helper}.` : 'The helper is not installed yet.');
    });
  addProbeCommands(disk);
  disk
    .command('down')
    .description('take down a disk that a killed run left')
    .action(() => cleanAndTell({}));
  disk
    .command('uninstall')
    .description('remove the root-owned helper')
    .action(() => cleanAndTell({ helper: true }));
}

async function cleanAndTell(also: Parameters<typeof clean>[1]): Promise<void> {
  const removed = await clean(terminalServices(), also);
  print(
    removed.length > 0 ? removed.map((what) => `Removed ${what}`).join('\n') : 'Nothing was left behind.',
  );
}
