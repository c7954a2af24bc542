import * as values from './values';
import { Option, type Command } from 'commander';
import { InputError, messageOf } from '../model/errors';
import { cacheState, diskChoice, ioMethod, type Conditions } from '../model/options';
import type { ExtraSide, Request } from '../model/request';
import { readRecipe } from '../store/exchange';

const { listOf, oneOf } = values;

export interface RunOptions extends Pick<Conditions, 'disk' | 'reps' | 'clients' | 'profile' | 'ownData'> {
  repo: string;
  base?: string;
  rev?: string;
  example?: boolean;
  eachCommit?: boolean;
  noise?: boolean;
  side?: ExtraSide[];
  patchSet?: Record<string, string>;
  recipe?: string;
  workload?: string[];
  test?: string[];
  size?: string[];
  ioMethod?: Conditions['ioMethods'];
  directIo?: boolean;
  buffered?: boolean;
  readDelay?: number[];
  ioDelay?: number[];
  writeDelay?: number[];
  cache?: Conditions['caches'];
  checksums?: ('on' | 'off')[];
  set?: Conditions['settings'];
  readahead?: number;
  timeLimit?: number;
  timeout?: number;
  band?: number;
  mesonOption?: string[];
  reach: boolean;
  shard?: Request['shard'];
}

export function addRunOptions(command: Command): Command {
  return command
    .optionsGroup('Sides:')
    .option('--repo <DIR>', 'the PostgreSQL checkout', '.')
    .option('--base <REV>', 'default: HEAD for patch files, else the merge base with upstream or master')
    .option('--rev <REV>', 'measure this revision rather than the working tree')
    .option('--example', 'measure an example patch that fits the base')
    .option('--each-commit', 'make a side of each commit or patch of the series')
    .option('--patch-set <NAME=VALUE>', 'a setting for the patch side alone', values.sideSetting)
    .option(
      '--side <NAME=SPEC>',
      'a further side; SPEC is a patch, rev:REV or set:NAME=VALUE',
      values.extraSide,
    )
    .option('--noise', "measure the base against itself, to show the machine's noise")
    .option('--recipe <FILE>', 'repeat the run in a recipe; other options override it')
    .option(
      '--meson-option <-Dname=value>',
      'for the builds of all sides',
      (text: string, earlier: string[] = []) => [...earlier, text],
    )
    .option('--own-data', 'let each side load its own data, for a patch that changes its layout')
    .option('--baseline', 'accepted, and always so')
    .optionsGroup('Cases (each LIST is an axis, with commas between its values):')
    .option(
      '--workload <LIST>',
      'names or .sql files; default: those that reach the changed functions',
      listOf(String),
    )
    .option('--test <LIST>', 'the same as --workload', listOf(String))
    .option(
      '--size <LIST>',
      'small (100k rows), medium (1M, the default), large (10M) or a row count',
      listOf(values.sizeName),
    )
    .option(
      '--io-method <LIST>',
      "worker, io_uring or sync; default: the server's",
      listOf(oneOf(ioMethod.options)),
    )
    .option('--direct-io', 'the default for I/O workloads, unless the patch prefetches by advice')
    .option('--buffered', 'the default for CPU workloads; with --direct-io, both')
    .option(
      '--read-delay <LIST>',
      'milliseconds; default: 2 for I/O workloads on a delayed disk',
      listOf(values.milliseconds),
    )
    .option('--io-delay <LIST>', 'the same as --read-delay', listOf(values.milliseconds))
    .option('--write-delay <LIST>', 'milliseconds; default: 0', listOf(values.milliseconds))
    .option(
      '--cache <LIST>',
      'cold (the default for I/O workloads) or warm',
      listOf(oneOf(cacheState.options)),
    )
    .option('--checksums <LIST>', 'on (the default) or off', listOf(oneOf(['on', 'off'])))
    .option('--clients <LIST>', 'for pgbench workloads; default: 1', listOf(values.count))
    .option('--set <NAME=LIST>', 'a setting for all sides', values.settingAxis)
    .optionsGroup('Measuring:')
    .addOption(
      new Option('--disk <KIND>', 'default: auto; local needs no root and adds no delay').choices(
        diskChoice.options,
      ),
    )
    .option('--readahead <KB>', "the kernel's readahead on a delayed disk; default: 4096", values.kilobytes)
    .option('--reps <N>', 'exactly N pairs; default: until decided, within the time limit', values.count)
    .option(
      '--time-limit <TIME>',
      'for all sampling, such as 90s or 2h; default: 5m for each case',
      values.seconds,
    )
    .option('--timeout <SECONDS>', 'for one sample; default: 3600', values.seconds)
    .option('--band <PERCENT>', 'how small a difference counts as no change; default: 2', values.percent)
    .option('--no-reach', 'skip the check that the workload runs the changed lines')
    .option('--profile', 'record each side with perf, untimed')
    .option('--shard <K/N>', 'measure only the Kth of N parts of the matrix', values.shard)
    .optionsGroup('Output:');
}

/** Also says what it took from the environment, so that no setting is hidden. */
export async function requestFrom(
  patches: string[],
  options: RunOptions,
  env: NodeJS.ProcessEnv,
): Promise<{ request: Request; notes: string[] }> {
  const notes: string[] = [];
  function fromEnvironment<T>(name: string, parse: (text: string) => T): T | undefined {
    const text = env[name]?.trim();
    if (!text) return undefined;
    notes.push(`${name}=${text} was taken from the environment.`);
    try {
      return parse(text);
    } catch (error) {
      throw new InputError(`${name} in the environment cannot be used: ${messageOf(error)}`);
    }
  }
  const join = <T>(a?: T[], b?: T[]): T[] | undefined => (a || b ? [...(a ?? []), ...(b ?? [])] : undefined);
  const conditions: Conditions = {
    sizes:
      options.size ?? fromEnvironment('SIZES', (text) => listOf(values.sizeName)(text.replace(/\s+/g, ','))),
    ioMethods: options.ioMethod,
    directIo: join(options.directIo ? [true] : undefined, options.buffered ? [false] : undefined),
    readDelaysMs: join(options.readDelay, options.ioDelay),
    writeDelaysMs: options.writeDelay,
    caches: options.cache,
    checksums: options.checksums?.map((state) => state === 'on'),
    clients: options.clients,
    settings: options.set,
    disk: options.disk,
    readaheadKb: options.readahead,
    reps: options.reps ?? (options.timeLimit ? undefined : fromEnvironment('REPS', values.count)),
    timeLimitSeconds: options.timeLimit,
    timeoutSeconds: options.timeout,
    bandPercent: options.band,
    mesonOptions: options.mesonOption,
    ownData: options.ownData,
    reach: options.reach ? undefined : false,
    profile: options.profile,
  };
  const asksForOurDisk = options.disk === 'fuse' || options.disk === 'dm-delay';
  const request: Request = {
    repo: options.repo,
    patches,
    example: options.example,
    rev: options.rev,
    base: options.base,
    eachCommit: options.eachCommit,
    noise: options.noise,
    patchSettings: options.patchSet,
    extraSides: options.side,
    recipe: options.recipe ? await readRecipe(options.recipe) : undefined,
    workloads: join(options.workload, options.test),
    conditions,
    workRoot: asksForOurDisk ? undefined : fromEnvironment('WORKROOT', String),
    shard: options.shard,
  };
  return { request, notes };
}
