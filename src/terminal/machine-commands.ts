import { once } from 'node:events';
import { Option, type Command } from 'commander';
import { createDelayedDisk, diskState, measureDisk } from '../disk/disk';
import { installedHelper, startHelper } from '../disk/helper-session';
import { clean } from '../machine/clean';
import { diagnose, formatDiagnosis } from '../machine/doctor';
import { formatMs } from '../model/format';
import { takeMachine } from '../run/take-machine';
import { exists } from '../system/files';
import { requireTools } from '../system/tools';
import { formatOption, type OutputOptions } from './output';
import { print, printJson, say } from './progress';
import { EXIT, terminalHost } from './services';
import { count, milliseconds } from './values';

interface DiskOptions {
  disk: 'auto' | 'dm-delay' | 'fuse';
  readDelay: number;
  writeDelay: number;
  gigabytes: number;
}

export function addMachineCommands(program: Command): void {
  program
    .command('doctor')
    .description('say what this machine lacks, and how to install it')
    .addOption(formatOption(['text', 'json']))
    .action(async ({ format }: OutputOptions) => {
      const diagnosis = await diagnose();
      if (format === 'json') printJson(diagnosis);
      else print(formatDiagnosis(diagnosis));
      if (diagnosis.checks.some(({ state }) => state === 'missing')) process.exitCode = EXIT.failed;
    });

  program
    .command('clean')
    .description('remove what a killed run left; stored runs stay')
    .option('--caches', 'also remove cached builds and data')
    .action((options: { caches?: boolean }) => cleanAndTell(options));

  const disk = program.command('disk').description('inspect or manage the delayed disk');
  disk
    .command('status', { isDefault: true })
    .description('say whether the disk is up and the helper installed')
    .addOption(formatOption(['text', 'json']))
    .action(async ({ format }: OutputOptions) => {
      const [state, helper] = [await diskState(), await installedHelper()];
      const isInstalled = await exists(helper);
      if (format === 'json') return printJson({ ...state, helper, isInstalled });
      print(
        state.mountPoint
          ? `The delayed disk is up, at ${state.mountPoint}.`
          : state.present
            ? 'The delayed disk is half up.'
            : 'No delayed disk is up.',
      );
      print(isInstalled ? `The helper is ${helper}.` : 'The helper is not installed yet.');
    });
  withDiskOptions(disk.command('probe'))
    .description('make the disk, measure what it delivers, and take it down')
    .action((options: DiskOptions) => lendDisk(options, false));
  withDiskOptions(disk.command('up'))
    .description('make the disk, print its mount point, and hold it until interrupted')
    .action((options: DiskOptions) => lendDisk(options, true));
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
  const removed = await clean(terminalHost(), also);
  print(
    removed.length > 0 ? removed.map((what) => `Removed ${what}`).join('\n') : 'Nothing was left behind.',
  );
}

function withDiskOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--disk <KIND>', 'the back end').choices(['auto', 'dm-delay', 'fuse']).default('auto'),
    )
    .option('--read-delay <MS>', 'in milliseconds', milliseconds, 2)
    .option('--write-delay <MS>', 'in milliseconds', milliseconds, 0)
    .option('--gigabytes <N>', 'the size of the sparse image', count, 16);
}

async function lendDisk(options: DiskOptions, holds: boolean): Promise<void> {
  const host = terminalHost();
  const delays = { readDelayMs: options.readDelay, writeDelayMs: options.writeDelay };
  await requireTools('delayed disk');
  await using lock = await takeMachine('"patchbench disk"', host);
  await using helper = await startHelper('session', host);
  const { disk, note } = await createDelayedDisk(helper, options.disk, options.gigabytes * 2 ** 30, [delays]);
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
  if (!host.signal.aborted) await once(host.signal, 'abort');
}
