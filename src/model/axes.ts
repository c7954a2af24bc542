/** How cases can differ. The matrix, the options, labels, CSV and the editor's questions all read this table. */
import * as z from 'zod';
import { mapValues } from './collections';
import { combine } from './combinations';
import { diskProfileSchema, NO_PROFILE, PRESETS, type DiskProfile } from './disk-profile';
import { formatDuration, formatSettings, plural } from './format';
import { parseAssignment, settingName, settingsSchema, type Settings } from './settings';
import {
  joinList,
  list,
  milliseconds,
  oneOf,
  onOrOff,
  size,
  splitList,
  sustainedTime,
  variableList,
  variableName,
  wholeNumber,
  type Option,
  type Value,
} from './values';

/** What an axis's default may depend on. */
export interface AxisContext {
  isIo: boolean;
  isPgbench: boolean;
  workloadSettings: Settings;
  workloadSize?: string;
  workloadClients?: number[];
  workloadSeconds?: number;
  isAged?: boolean;
  /** Each variable that the workload uses, with the values of its @vary. */
  variablesFor(given: Record<string, string[]>): Record<string, string[]>;
  /** The names of what it times. */
  queries: (string | undefined)[];
  serverIoMethod: IoMethod;
  /** Whether the disk is one that we can delay. */
  canDelay: boolean;
  directIoFor(ioMethod: IoMethod): boolean[];
}

/** The values of the axes that come before one. */
interface SoFar {
  ioMethod?: IoMethod;
  diskProfile?: DiskProfile;
}

interface Axis<Name extends string, V, Given> {
  /** Among the options, and so in recipes and settings. */
  optionName: Name;
  option: Option<Given>;
  /** Of its value in a stored case. */
  schema: z.ZodType<V>;
  values(given: Given | undefined, context: AxisContext, soFar: SoFar): V[];
  /** The option that asks for this value alone. */
  alone(value: V): Given | undefined;
  /** To tell one case from another. */
  labels(value: V): string[];
  /** For a report's line of conditions, if not as its labels. */
  describe?(value: V): string[];
  /** Each of its values needs a dataset of its own: always, or if the workload's setup depends on it. */
  changesData?: true | 'perhaps';
  /** In a case with a disk profile, this is its value, and it has no label. */
  ofProfile?(profile: DiskProfile): V;
  serverSettings?(value: V): Settings;
  /** How the editor offers it. */
  question?: { heading: string; offered: V[]; label?(value: V): string };
}

type ListEntry<Name extends string, V> = Omit<
  Axis<Name, V, V[]>,
  'option' | 'schema' | 'values' | 'alone'
> & {
  flags: [string, ...string[]];
  value: Value<V>;
  help: string;
  isSetting?: boolean;
  /** For a new axis: the value that cases had before there was one. */
  before?: V;
  usual: (context: AxisContext, soFar: SoFar) => V[];
};

function listAxis<const Name extends string, V>(entry: ListEntry<Name, V>): Axis<Name, V, V[]> {
  return {
    ...entry,
    option: { ...list(entry.flags, entry.value, entry.help), isSetting: entry.isSetting },
    schema: entry.before === undefined ? entry.value.schema : entry.value.schema.prefault(entry.before),
    values: (given, context, soFar) =>
      soFar.diskProfile && entry.ofProfile
        ? [entry.ofProfile(soFar.diskProfile)]
        : (given ?? entry.usual(context, soFar)),
    alone: (value) => [value],
  };
}

const NAMED_SIZES: Record<string, number> = { small: 100_000, medium: 1_000_000, large: 10_000_000 };
export type IoMethod = 'worker' | 'io_uring' | 'sync';

const describeIo = (isDirect: boolean): string => (isDirect ? 'direct I/O' : 'buffered I/O');

export const clientCount = wholeNumber(1, 10_000);

export const AXES = {
  size: listAxis({
    optionName: 'sizes',
    flags: ['--size'],
    value: size,
    help: 'small (100k rows), medium (1M, the default), large (10M) or a row count',
    isSetting: true,
    usual: ({ workloadSize = 'medium' }) => [workloadSize],
    labels: (name) => [name],
    describe: (name) => [`size ${name}`],
    changesData: true,
    question: { heading: 'Size', offered: Object.keys(NAMED_SIZES) },
  }),
  ioMethod: listAxis<'ioMethods', IoMethod>({
    optionName: 'ioMethods',
    flags: ['--io-method'],
    value: oneOf('worker', 'io_uring', 'sync'),
    help: "worker, io_uring or sync; default: the server's",
    isSetting: true,
    usual: ({ serverIoMethod }) => [serverIoMethod],
    labels: (method) => [method],
    serverSettings: (method) => ({ io_method: method }),
    question: { heading: 'I/O method', offered: ['worker', 'io_uring', 'sync'] },
  }),
  directIo: {
    optionName: 'directIo',
    option: {
      schema: z.array(z.boolean()).min(1),
      help: 'direct I/O, the default for I/O workloads unless the patch prefetches by advice; with no disk, delay, cache or I/O named, buffered I/O on the cloud profile is measured too',
      flags: [
        { usage: '--direct-io', read: (_, earlier = []) => [true, ...earlier] },
        {
          usage: '--buffered',
          help: 'the default for CPU workloads; with --direct-io, both',
          read: (_, earlier = []) => [...earlier, false],
        },
      ],
      write: (given) => given.map((isDirect) => (isDirect ? '--direct-io' : '--buffered')),
    },
    schema: z.boolean(),
    values: (given, context, { ioMethod = 'sync' }) =>
      given ?? (context.isIo ? context.directIoFor(ioMethod) : [false]),
    alone: (isDirect) => [isDirect],
    labels: (isDirect) => [isDirect ? 'direct' : 'buffered'],
    describe: (isDirect) => [describeIo(isDirect)],
    serverSettings: (isDirect): Settings => (isDirect ? { debug_io_direct: 'data' } : {}),
    question: { heading: 'I/O', offered: [true, false], label: describeIo },
  } as Axis<'directIo', boolean, boolean[]>,
  cache: listAxis<'caches', 'cold' | 'warm'>({
    optionName: 'caches',
    flags: ['--cache'],
    value: oneOf('cold', 'warm'),
    help: 'cold (the default for I/O workloads) or warm',
    usual: ({ isIo }) => [isIo ? 'cold' : 'warm'],
    labels: (state) => [state],
    describe: (state) => [`${state} cache`],
    question: { heading: 'Cache', offered: ['cold', 'warm'], label: (state) => `${state} cache` },
  }),
  diskProfile: {
    optionName: 'diskProfiles',
    option: {
      // Planning puts each profile itself in place of its name or path.
      ...list<string | DiskProfile>(
        ['--disk-profile'],
        {
          schema: z.union([z.string().min(1), diskProfileSchema]),
          read: String,
          write: (given) => (typeof given === 'string' ? given : given.name),
        },
        `a disk to replay, in place of the delays: ${PRESETS.map(({ name }) => name).join(', ')}, a probed disk's file, or ${NO_PROFILE}`,
      ),
      isSetting: true,
    },
    schema: diskProfileSchema.optional(),
    values: (given = [NO_PROFILE]) => given.map((each) => (typeof each === 'string' ? undefined : each)),
    alone: (profile) => [profile ?? NO_PROFILE],
    labels: (profile) => (profile ? [`${profile.name} disk`] : []),
    describe: () => [],
    question: {
      heading: 'Disk',
      offered: [undefined, ...PRESETS],
      label: (profile) =>
        profile ? `${profile.name} disk: ${profile.source ?? 'a profile'}` : 'no profile: the delays below',
    },
  } as Axis<'diskProfiles', DiskProfile | undefined, (string | DiskProfile)[]>,
  // The delays are described with the disk, beside what it delivered.
  readDelayMs: listAxis({
    optionName: 'readDelaysMs',
    flags: ['--read-delay', '--io-delay'],
    value: milliseconds,
    help: 'read delays in milliseconds; default: 2 for I/O workloads on a delayed disk, else 0',
    isSetting: true,
    usual: ({ isIo, canDelay }) => [isIo && canDelay ? 2 : 0],
    ofProfile: ({ readMs }) => readMs.p50,
    labels: (ms) => [`read ${ms} ms`],
    describe: () => [],
    question: { heading: 'Read delay', offered: [0, 0.1, 0.5, 2, 5], label: (ms) => `${ms} ms read delay` },
  }),
  writeDelayMs: listAxis({
    optionName: 'writeDelaysMs',
    flags: ['--write-delay'],
    value: milliseconds,
    help: 'write delays in milliseconds; default: 0',
    isSetting: true,
    usual: () => [0],
    ofProfile: ({ writeMs }) => writeMs.p50,
    labels: (ms) => [`write ${ms} ms`],
    describe: () => [],
    question: { heading: 'Write delay', offered: [0, 5], label: (ms) => `${ms} ms write delay` },
  }),
  checksums: listAxis({
    optionName: 'checksums',
    flags: ['--checksums'],
    value: onOrOff,
    help: 'data checksums, on (the default) or off',
    usual: () => [true],
    labels: (isOn) => [`checksums ${onOrOff.write(isOn)}`],
    changesData: true,
  }),
  clients: {
    optionName: 'clients',
    option: list(['--clients'], clientCount, 'for pgbench workloads; default: 1'),
    schema: clientCount.schema.optional(),
    values: (given, { isPgbench, workloadClients = [1] }) =>
      isPgbench ? (given ?? workloadClients) : [undefined],
    alone: (count) => (count ? [count] : undefined),
    labels: (count) => (count ? [plural(count, 'client')] : []),
  } as Axis<'clients', number | undefined, number[]>,
  durationSeconds: {
    optionName: 'durationsSeconds',
    option: {
      ...list(
        ['--duration'],
        sustainedTime,
        'sustain a pgbench load for this long in each repetition, with autovacuum and checkpoints on',
      ),
      isSetting: true,
    },
    schema: sustainedTime.schema.optional(),
    values: (given, { isPgbench, workloadSeconds }) =>
      isPgbench ? (given ?? [workloadSeconds]) : [undefined],
    alone: (seconds) => (seconds ? [seconds] : undefined),
    labels: (seconds) => (seconds ? [`for ${formatDuration(seconds)}`] : []),
    describe: (seconds) => (seconds ? [`sustained for ${formatDuration(seconds)}`] : []),
    question: {
      heading: 'Sustained load',
      offered: [60, 600, 3600],
      label: (seconds = 0) => `${formatDuration(seconds)} a repetition, with autovacuum on`,
    },
  } as Axis<'durationsSeconds', number | undefined, number[]>,
  age: {
    optionName: 'ages',
    option: {
      ...list(
        ['--age'],
        oneOf('fresh', 'aged'),
        "fresh (the default), or aged: churned by a seeded script, on each side's own build",
      ),
      isSetting: true,
    },
    schema: z.literal('aged').optional(),
    values: (given, { isAged }) =>
      (given ?? [isAged ? 'aged' : 'fresh']).map((age) => (age === 'aged' ? age : undefined)),
    alone: (age) => [age ?? 'fresh'],
    labels: (age) => (age ? [age] : []),
    changesData: 'perhaps',
    question: { heading: 'Data', offered: [undefined, 'aged'], label: (age) => `${age ?? 'fresh'} tables` },
  } as Axis<'ages', 'aged' | undefined, ('fresh' | 'aged')[]>,
  settings: {
    optionName: 'settings',
    option: {
      schema: z.record(settingName, z.array(z.string()).min(1)),
      help: 'server settings for all sides, each with a list of values',
      flags: [
        {
          usage: '--set <NAME=LIST>',
          read(text, earlier = {}) {
            const [name, values] = parseAssignment(text, 'all sides');
            return { ...earlier, [name]: [...(earlier[name] ?? []), ...splitList(values || '""')] };
          },
        },
      ],
      write: (given) =>
        Object.entries(given).flatMap(([name, values]) => ['--set', `${name}=${joinList(values)}`]),
      isSetting: true,
    },
    schema: settingsSchema,
    values: (given = {}, { workloadSettings }) =>
      combine(Object.keys(given), (name) => given[name] ?? [], workloadSettings),
    alone: (settings) => mapValues(settings, (value) => [value]),
    labels: formatSettings,
    serverSettings: (settings) => settings,
  } as Axis<'settings', Settings, Record<string, string[]>>,
  variables: {
    optionName: 'variables',
    option: {
      schema: z.record(variableName, z.array(z.string()).min(1)),
      help: "a workload's variable, in place of its @vary or \\set",
      flags: [
        {
          usage: '--var <NAME=LIST>',
          read(text, earlier = {}) {
            const [name, values] = variableList(text);
            return {
              ...earlier,
              [name]: Object.hasOwn(earlier, name) ? [...(earlier[name] ?? []), ...values] : values,
            };
          },
        },
      ],
      write: (given) =>
        Object.entries(given).flatMap(([name, values]) => ['--var', `${name}=${joinList(values)}`]),
    },
    schema: z.record(variableName, z.string()).optional(),
    values(given = {}, context) {
      const lists = context.variablesFor(given);
      const names = Object.keys(lists);
      return names.length > 0 ? combine(names, (name) => lists[name] ?? [], {}) : [undefined];
    },
    alone: (variables) => variables && mapValues(variables, (value) => [value]),
    labels: (variables = {}) => formatSettings(variables),
    changesData: 'perhaps',
  } as Axis<'variables', Record<string, string> | undefined, Record<string, string[]>>,
  query: {
    optionName: 'queries',
    option: list(
      ['--query'],
      { schema: z.string(), read: String },
      "only these of a workload's named @measure",
    ),
    schema: z.string().optional(),
    values: (given, { queries }) =>
      given && queries.some(Boolean) ? given.filter((name) => queries.includes(name)) : queries,
    alone: (name) => (name ? [name] : undefined),
    labels: (name) => (name ? [name] : []),
  } as Axis<'queries', string | undefined, string[]>,
};

type Axes = typeof AXES;
export type AxisName = keyof Axes;
/** A value on each axis. */
export type AxisValues = { [K in AxisName]: z.infer<Axes[K]['schema']> };
/** The values asked for. An axis that is absent is left to the workload. */
export type AxisOptions = { [K in AxisName as Axes[K]['optionName']]?: z.infer<Axes[K]['option']['schema']> };

/** For going through them all, which needs no axis's own types. */
export const AXIS_LIST = Object.entries(AXES).map(([name, axis]) => ({
  ...(axis as Axis<keyof AxisOptions, unknown, unknown>),
  name: name as AxisName,
}));

/** Those that have a say in this case. */
export function axesOf({ diskProfile }: Pick<AxisValues, 'diskProfile'>): typeof AXIS_LIST {
  return AXIS_LIST.filter((axis) => !diskProfile || !axis.ofProfile);
}

export function rowsOf(sizeName: string): number {
  return NAMED_SIZES[sizeName] ?? Number(sizeName);
}
