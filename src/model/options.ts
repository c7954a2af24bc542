/** The options of a run. Flags, editor settings, recipe fields and their help all come from this table. */
import * as z from 'zod';
import { AXIS_LIST, type AxisOptions } from './axes';
import { JUDGED_NAMES } from './metrics';
import {
  duration,
  metricName,
  oneOf,
  pairCount,
  percent,
  single,
  timeout,
  toggle,
  wholeNumber,
  type Option,
} from './values';

const BUILD_OPTIONS = {
  mesonOptions: {
    schema: z.array(z.string().regex(/^-D[\w:.-]+=/, 'expected -Dname=value')),
    help: 'meson options for the builds of all sides, such as -Dlz4=enabled',
    flags: [{ usage: '--meson-option <-Dname=value>', read: (text, earlier = []) => [...earlier, text] }],
    write: (given) => given.map((option) => `--meson-option=${option}`),
    isSetting: true,
  } as Option<string[]>,
  ownData: {
    ...toggle('--own-data', 'let each side load its own data, whatever it changes'),
    isSetting: true,
  },
};

export const DISK_KINDS = oneOf('auto', 'dm-delay', 'fuse', 'local');

const DISK_OPTIONS = {
  disk: {
    ...single(
      '--disk',
      'KIND',
      DISK_KINDS,
      'where the data is while it is measured: dm-delay or fuse, which need root; local, which adds no delay; or auto, whichever delivers the delays',
    ),
    default: 'auto' as const,
    isSetting: true,
  },
  readaheadKb: {
    ...single('--readahead', 'KB', wholeNumber(0, 65_536), "the kernel's readahead on a delayed disk, in kB"),
    // Kernels differ in theirs. A large one helps an unpatched base, so it errs against the patch.
    default: 4096,
  },
};

export const DEFAULT_SECONDS_PER_CASE = 300;

const SAMPLING_OPTIONS = {
  reps: {
    ...single(
      '--reps',
      'N',
      pairCount,
      'exactly this many pairs; default: until decided, within the time limit',
    ),
    isSetting: true,
  },
  timeLimitSeconds: {
    ...single(
      '--time-limit',
      'TIME',
      duration(),
      `the seconds for all exploring and sampling; default: ${DEFAULT_SECONDS_PER_CASE} for each case`,
    ),
    isSetting: true,
  },
  timeoutSeconds: {
    ...single('--timeout', 'TIME', timeout, 'the seconds after which a sample counts as hung'),
    default: 3600,
    isSetting: true,
  },
  metric: {
    ...single(
      '--metric',
      'NAME',
      metricName,
      `what leads the report, and decides when to stop: ${JUDGED_NAMES.join(', ')}, or a workload's own @metric`,
    ),
    default: 'elapsed' as const,
    isSetting: true,
  },
  bandPercent: {
    ...single(
      '--band',
      'PERCENT',
      percent,
      'how many percent still count as no change; default: 1 for reading statements on a pinned core, else 2',
    ),
    isSetting: true,
  },
  sampling: {
    ...single(
      '--sampling',
      'HOW',
      oneOf('auto', 'in-turn', 'fresh'),
      'auto pairs the sides as closely as is valid; in-turn never runs them at once; fresh runs one server at a time',
    ),
    default: 'auto' as const,
    isSetting: true,
  },
  layouts: {
    ...toggle('--no-layouts', 'link closely paired sides in another shuffled layout for each round'),
    isSetting: true,
  },
  instructions: {
    ...toggle('--instructions', 'count the instructions of the measured step, untimed'),
    isSetting: true,
  },
  reach: {
    ...toggle('--no-reach', 'check, untimed, that the workload runs the changed lines'),
    isSetting: true,
  },
  profile: toggle('--profile', 'record each side with perf, untimed'),
};

const EXPLORING_OPTIONS = {
  explore: {
    ...toggle(
      '--no-explore',
      'look for inputs and sustained loads on which the patch loses, after a search for its workloads',
    ),
    isSetting: true,
  },
  seed: {
    ...single('--seed', 'N', wholeNumber(0, 2 ** 31 - 1), 'another one makes the explorer try other inputs'),
    default: 1,
  },
};

const OPTIONS = { ...BUILD_OPTIONS, ...DISK_OPTIONS, ...SAMPLING_OPTIONS, ...EXPLORING_OPTIONS };

type ValuesOf<Table extends Record<string, { schema: z.ZodType }>> = {
  [K in keyof Table]?: z.infer<Table[K]['schema']>;
};
export type BuildOptions = ValuesOf<typeof BUILD_OPTIONS>;
export type DiskOptions = ValuesOf<typeof DISK_OPTIONS>;
export type SamplingOptions = ValuesOf<typeof SAMPLING_OPTIONS>;
/** Stored runs and recipes call these the conditions. */
export type Options = AxisOptions &
  BuildOptions &
  DiskOptions &
  SamplingOptions &
  ValuesOf<typeof EXPLORING_OPTIONS>;
export type DiskChoice = NonNullable<DiskOptions['disk']>;

type Listed = Option<unknown> & { name: keyof Options; group: string };

/** For going through them all, which needs no option's own type. */
export const OPTION_LIST = Object.entries({
  'Cases (each LIST is an axis, with commas between its values)': Object.fromEntries(
    AXIS_LIST.map(({ optionName, option }) => [optionName, option]),
  ),
  'Builds and data': BUILD_OPTIONS,
  'The disk': DISK_OPTIONS,
  Sampling: SAMPLING_OPTIONS,
  Exploring: EXPLORING_OPTIONS,
}).flatMap(([group, table]) =>
  Object.entries<Option<unknown>>(table).map(([name, option]) => ({ ...option, name, group }) as Listed),
);

type Defaulted = {
  [K in keyof typeof OPTIONS]: (typeof OPTIONS)[K] extends { default: unknown } ? K : never;
}[keyof typeof OPTIONS];

export function valueOrDefault<K extends Defaulted>(
  options: Pick<Options, K>,
  name: K,
): NonNullable<Options[K]> {
  return (options[name] ?? OPTIONS[name].default) as NonNullable<Options[K]>;
}

export function countsInstructions({ instructions, metric }: SamplingOptions): boolean {
  return instructions === true || metric === 'instructions';
}

export function helpOf({ help, default: usual }: Option<unknown>): string {
  return typeof usual === 'number' || typeof usual === 'string' ? `${help}; default: ${usual}` : help;
}

/** The words on a command line that ask for these options. */
export function flagsOf(options: Options): string[] {
  return OPTION_LIST.flatMap((option) =>
    options[option.name] === undefined ? [] : option.write(options[option.name]),
  );
}

/** `over` wins wherever it says something. */
export function overrideOptions(under: Options, over: Options): Options {
  const given = Object.entries(over).filter(([, value]) => value !== undefined);
  const merged: Options = { ...under, ...Object.fromEntries(given) };
  if (under.settings && over.settings) merged.settings = { ...under.settings, ...over.settings };
  return merged;
}

/** The same meson options, with these in place of any of their names. */
export function withMesonOptions({ mesonOptions = [] }: BuildOptions, ...added: string[]): BuildOptions {
  const nameOf = (option: string): string | undefined => option.split('=')[0];
  return {
    mesonOptions: [...mesonOptions.filter((each) => !added.map(nameOf).includes(nameOf(each))), ...added],
  };
}
