/** What the option and axis tables are made of. */
import * as z from 'zod';
import { control } from './controls';
import { InputError } from './errors';
import { METRIC_NAME } from './metrics';

/** A kind of value, as a recipe holds it and as it is typed. `read` throws an InputError. */
export interface Value<T> {
  schema: z.ZodType<T>;
  read: (text: string) => T;
  write?(value: T): string;
}

export interface Option<T> {
  schema: z.ZodType<T>;
  help: string;
  /** Each is given what the flags before it have made of the option. */
  flags: { usage: string; help?: string; read(text: string, earlier?: T): T }[];
  /** The words on a command line that ask for this value. */
  write(value: T): string[];
  /** The editor has a setting of the same name. */
  isSetting?: boolean;
  /** What holds if it is not given, where that does not depend on the workload. */
  default?: T;
}

/** `convert` gives something that the schema refuses if the text will not do. */
function value<T>(schema: z.ZodType<T>, expected: string, convert: (text: string) => unknown): Value<T> {
  return {
    schema,
    read(text) {
      const { success, data } = schema.safeParse(convert(text));
      if (success) return data;
      throw new InputError(`"${text}" is not ${expected}.`);
    },
  };
}

const decimal = (text: string): number => (/^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN);

export function oneOf<const T extends string>(...choices: [T, ...T[]]): Value<T> {
  return value(z.enum(choices), `one of ${choices.join(', ')}`, (text) => text.toLowerCase());
}

export function wholeNumber(least: number, most: number): Value<number> {
  return value(z.int().min(least).max(most), `a whole number from ${least} to ${most}`, decimal);
}

export function duration(schema = z.number()): Value<number> {
  return value(schema.positive(), 'a time such as 90, 90s, 10m or 2h', (text) => {
    const [, amount = '', unit = 's'] = /^(.*?)(s|m|min|h)?$/.exec(text) ?? [];
    return decimal(amount) * (unit === 'h' ? 3600 : unit === 's' ? 1 : 60);
  });
}

export const timeout = duration(z.number().max(2_000_000));

export const sustainedTime: Value<number> = {
  ...value(z.number().min(1).max(86_400), 'a time from 1s to 24h', (text) => duration().read(text)),
  write: (seconds) => (seconds % 60 === 0 ? `${seconds / 60}m` : `${seconds}s`),
};

export const pairCount = wholeNumber(1, 100_000);

export const milliseconds = value(
  z.number().min(0).max(1000),
  'a number of milliseconds from 0 to 1000',
  (text) => decimal(text.replace(/ms$/, '')),
);

export const percent = value(z.number().positive().max(100), 'a percentage above 0 and up to 100', (text) =>
  decimal(text.replace(/%$/, '')),
);

export const size = value(
  z.string().regex(/^(small|medium|large|[1-9]\d{0,11})$/, 'expected small, medium, large or a row count'),
  'small, medium, large or a row count such as 300k',
  (text) =>
    text
      .toLowerCase()
      .replace(/^(\d+)k$/, '$1000')
      .replace(/^(\d+)m$/, '$1000000')
      .replaceAll('_', ''),
);

export const onOrOff = {
  schema: z.boolean(),
  read: (text: string) => oneOf('on', 'off').read(text) === 'on',
  write: (isOn: boolean) => (isOn ? 'on' : 'off'),
} satisfies Value<boolean>;

/** Comma-separated, with double quotes around an item that has a comma. Within those, "" is one quote. */
export function splitList(text: string): string[] {
  const items = text.match(/(?:"[^"]*"|[^,])+/g)?.map((item) => item.trim());
  if (!items) throw new InputError('The list is empty.');
  const opening = items.findIndex((item) => openBrackets(item) > 0);
  const closing = items.findLastIndex((item) => openBrackets(item) < 0);
  if (opening >= 0 && closing > opening) {
    const end = items.findIndex(
      (_, at) => at > opening && openBrackets(items.slice(opening, at + 1).join()) <= 0,
    );
    const whole = items.slice(opening, (end < 0 ? closing : end) + 1).join();
    throw new InputError(
      `A comma ends a value, even inside the brackets of ${whole}. If that is one value, write it as ${joinList([whole])}. If not, put double quotes around each.`,
    );
  }
  return items.map((item) =>
    /^"(?:[^"]|"")*"$/.test(item) ? item.slice(1, -1).replaceAll('""', '"') : item.replace(/^"(.*)"$/s, '$1'),
  );
}

/** Outside double quotes. Any kind closes any other, as in the range [1,5). */
function openBrackets(item: string): number {
  const bare = item.replace(/"[^"]*"/g, '');
  return bare.split(/[([{]/).length - bare.split(/[)\]}]/).length;
}

export const variableName = z
  .string()
  .regex(/^(?!(rows|module|__proto__)$)[A-Za-z_]\w*$/, 'not a name for a variable');

/** NAME=LIST, for a variable of a workload. */
export function variableList(text: string): [string, string[]] {
  const [, name = '', values = ''] = /^\s*(\w+)\s*=\s*(\S.*)/s.exec(text) ?? [];
  if (variableName.safeParse(name).success) return [name, splitList(values)];
  throw new InputError(
    name === 'rows'
      ? `rows is the size, which ${control('--size')} varies.`
      : `"${text}" is not a variable with its values. Write NAME=LIST, such as width=10,100.`,
  );
}

export const metricName = value(z.string().regex(METRIC_NAME), 'the name of a metric', (text) =>
  text.toLowerCase(),
);

/** What `splitList` gives back as these items. */
export function joinList(items: readonly string[]): string {
  const needsQuotes = (item: string): boolean => /[,"]|^\s|\s$|^$/.test(item) || openBrackets(item) !== 0;
  return items.map((item) => (needsQuotes(item) ? `"${item.replaceAll('"', '""')}"` : item)).join(',');
}

export function single<T>(flag: string, argument: string, kind: Value<T>, help: string): Option<T> {
  return {
    schema: kind.schema,
    help,
    flags: [{ usage: `${flag} <${argument}>`, read: kind.read }],
    write: (given) => [flag, kind.write?.(given) ?? String(given)],
  };
}

/** It may be repeated, and given under any of its flags. */
export function list<T>(
  [flag, ...aliases]: [string, ...string[]],
  kind: Value<T>,
  help: string,
): Option<T[]> {
  const read = (text: string, earlier: T[] = []): T[] => [...earlier, ...splitList(text).map(kind.read)];
  return {
    schema: z.array(kind.schema).min(1),
    help,
    flags: [
      { usage: `${flag} <LIST>`, read },
      ...aliases.map((alias) => ({ usage: `${alias} <LIST>`, help: `the same as ${flag}`, read })),
    ],
    write: (given) => [flag, joinList(given.map((each) => kind.write?.(each) ?? String(each)))],
  };
}

/** A flag that begins with --no- turns off what is otherwise on. */
export function toggle(flag: string, help: string): Option<boolean> {
  const usual = flag.startsWith('--no-');
  return {
    schema: z.boolean(),
    help,
    flags: [{ usage: flag, help: usual ? `do not ${help}` : help, read: () => !usual }],
    write: (given) => (given === usual ? [] : [flag]),
    default: usual,
  };
}
