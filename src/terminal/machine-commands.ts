import { once } from 'node:events';
import { Option, type Command } from '@commander-js/extra-typings';
import { createDelayedDisk, diskState, measureDisk, type Delays } from '../disk/disk';
import { installedHelper, startHelper } from '../disk/helper-session';
import { clean } from '../machine/clean';
import { diagnose, formatDiagnosis } from '../machine/doctor';
import { takeMachine } from '../machine/lock';
import { formatMs } from '../model/format';
import type { DiskChoice } from '../model/options';
import { milliseconds, wholeNumber } from '../model/values';
import { exists } from '../system/files';
import { requireTools } from '../system/tools';
import { listFormatFlag } from './output';
import { print, printJson, say } from './progress';
import { parser } from './run-options';
import { EXIT, terminalServices } from './services';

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
  for (const [name, description] of [
    ['probe', 'make the disk, measure what it delivers, and take it down'],
    ['up', 'make the disk, print its mount point, and hold it until interrupted'],
  ] as const) {
    disk
      .command(name)
      .description(description)
      .addOption(
        new Option('--disk <KIND>', 'the back end')
          .choices(['auto', 'dm-delay', 'fuse'] as const)
          .default('auto' as const),
      )
      .option('--read-delay <MS>', 'in milliseconds', parser(milliseconds.read), 2)
      .option('--write-delay <MS>', 'in milliseconds', parser(milliseconds.read), 0)
      .option('--gigabytes <N>', 'the size of the sparse image', parser(wholeNumber(1, 999_999).read), 16)
      .action(({ disk: kind, gigabytes, readDelay: readDelayMs, writeDelay: writeDelayMs }) =>
        lendDisk(kind, gigabytes, { readDelayMs, writeDelayMs }, name === 'up'),
      );
  }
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

async function lendDisk(
  kind: Exclude<DiskChoice, 'local'>,
  gigabytes: number,
  delays: Delays,
  holds: boolean,
): Promise<void> {
  const services = terminalServices();
  await requireTools('delayed disk');
  await using lock = await takeMachine('"patchbench disk"', services.home, services.signal, services.emit);
  await using helper = await startHelper('session', services);
  const { disk, note } = await createDelayedDisk(helper, kind, gigabytes * 2 ** 30, [delays]);
  const { readLatencyMs = NaN, writeLatencyMs = NaN } = await measureDisk(disk, disk.folder, delays);
  if (note) say(note);
  (holds ? say : print)(
    `${disk.backend}: a read takes ${formatMs(readLatencyMs)}, a write ${formatMs(writeLatencyMs)}`,
  );
  if (!holds) return;
  await disk.setDelays(delays);
  // A run may now use the disk as its WORKROOT.
  await lock[Symbol.asyncDispose]();
  print(disk.folder);
  if (!services.signal.aborted) await once(services.signal, 'abort');
}
