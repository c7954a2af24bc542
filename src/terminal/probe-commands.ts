/** `disk probe` and `disk up`, which measure a disk outside a run. */
import { once } from 'node:events';
import { stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Command, Option } from '@commander-js/extra-typings';
import { characterise } from '../disk/characterise';
import { createDelayedDisk, type Delays } from '../disk/disk';
import { startHelper } from '../disk/helper-session';
import { measureDelivery } from '../disk/replay';
import { takeMachine } from '../machine/lock';
import { figuresOf, shortfallOf } from '../model/delivery';
import { InputError } from '../model/errors';
import { formatCommand, formatMs } from '../model/format';
import { milliseconds, wholeNumber } from '../model/values';
import { readProfile } from '../plan/disk-choice';
import { exists } from '../system/files';
import { requireTools } from '../system/tools';
import { print, printJson, say } from './progress';
import { parser } from './run-options';
import { terminalServices } from './services';

const OF_OUR_DISK = ['disk', 'readDelay', 'writeDelay', 'diskProfile', 'gigabytes'];

export function addProbeCommands(disk: Command): void {
  withDiskOptions(disk.command('probe'))
    .description(
      'make the disk, measure what it delivers, and take it down; or with --path, measure a real one',
    )
    .addOption(
      new Option('--path <DIR>', 'a folder on the real disk; needs 1 GB and no root').conflicts(OF_OUR_DISK),
    )
    .option('--save <FILE>', 'write its profile there, for --disk-profile; default: standard output')
    .action((options) => {
      if (options.path) return probeRealDisk(options.path, options.save);
      if (options.save) throw new InputError('--save keeps the profile of a real disk. Add --path DIR.');
      return lendDisk(options, false);
    });
  withDiskOptions(disk.command('up'))
    .description('make the disk, print its mount point, and hold it until interrupted')
    .action((options) => lendDisk(options, true));
}

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- its type is made from its flags
function withDiskOptions(command: Command) {
  return command
    .addOption(
      new Option('--disk <KIND>', 'the back end')
        .choices(['auto', 'dm-delay', 'fuse'] as const)
        .default('auto' as const),
    )
    .option('--read-delay <MS>', 'in milliseconds', parser(milliseconds.read), 2)
    .option('--write-delay <MS>', 'in milliseconds', parser(milliseconds.read), 0)
    .addOption(
      new Option('--disk-profile <NAME|FILE>', 'a disk to replay, in place of the delays').conflicts([
        'readDelay',
        'writeDelay',
      ]),
    )
    .option('--gigabytes <N>', 'the size of the sparse image', parser(wholeNumber(1, 999_999).read), 16);
}

async function probeRealDisk(folder: string, file?: string): Promise<void> {
  for (const each of [folder, path.dirname(file ?? '.')]) {
    if (!(await stat(each).catch(() => undefined))?.isDirectory()) {
      throw new InputError(`${each} is not a folder. Check the path.`);
    }
  }
  if (file && (await exists(file))) {
    throw new InputError(`${file} is there already. Remove it, or name another.`);
  }
  const { home, signal, emit } = terminalServices();
  await using _machine = await takeMachine('"patchbench disk"', home, signal, emit);
  say(`Writing 1 GB in ${folder}, then measuring for 15 s`);
  const profile = await characterise(home, folder, signal);
  if (!file) return printJson(profile);
  await writeFile(file, `${JSON.stringify(profile, null, 2)}\n`, { flag: 'wx' });
  const { readMs, writeMs, flushMs, iops, mibPerSecond } = profile;
  print(
    `reads ${formatMs(readMs.p50)}, writes ${formatMs(writeMs.p50)}, flushes ${formatMs(flushMs)}, ${iops} IOPS, ${mibPerSecond} MiB/s`,
  );
  say(`Saved. To replay it: ${formatCommand(['--disk-profile', file])}`);
}

async function lendDisk(
  options: ReturnType<ReturnType<typeof withDiskOptions>['opts']>,
  holds: boolean,
): Promise<void> {
  const diskProfile = options.diskProfile ? await readProfile(options.diskProfile) : undefined;
  if (diskProfile && options.disk === 'dm-delay') {
    throw new InputError('Only the FUSE disk can replay a profile. Leave out --disk.');
  }
  const delays: Delays = { readDelayMs: options.readDelay, writeDelayMs: options.writeDelay, diskProfile };
  const services = terminalServices();
  await requireTools('delayed disk');
  await using lock = await takeMachine('"patchbench disk"', services.home, services.signal, services.emit);
  await using helper = await startHelper('session', services);
  const kind = diskProfile ? 'fuse' : options.disk;
  const { disk, note } = await createDelayedDisk(
    helper,
    kind,
    options.gigabytes * 2 ** 30,
    [delays],
    services,
  );
  const delivered = await measureDelivery(disk, disk.folder, delays, services);
  const { readLatencyMs = NaN, writeLatencyMs = NaN } = delivered;
  const figures = diskProfile
    ? figuresOf(diskProfile, delivered).map(({ text }) => text)
    : [`a read takes ${formatMs(readLatencyMs)}`, `a write ${formatMs(writeLatencyMs)}`];
  if (note) say(note);
  (holds ? say : print)(`${disk.backend}: ${figures.join(', ')}`);
  const shortfall = diskProfile && shortfallOf(diskProfile, delivered);
  if (shortfall) say(`This machine cannot deliver the ${diskProfile.name} disk: ${shortfall}.`);
  if (!holds) return;
  await disk.setDelays(delays);
  // A run may now use the disk as its WORKROOT.
  await lock[Symbol.asyncDispose]();
  print(disk.folder);
  if (!services.signal.aborted) await once(services.signal, 'abort');
}
