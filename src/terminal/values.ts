/** Option values from text. Each throws an error that commander prefixes with the option's name. */
import { InvalidArgumentError } from 'commander';
import { parseAssignment, size } from '../model/options';
import type { ExtraSide, Request } from '../model/request';

type Parser<T> = (text: string) => T;

/** Comma-separated, with double quotes around an item that has a comma. The option may be repeated. */
export function listOf<T>(parse: Parser<T>): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => {
    const items = text.match(/(?:"[^"]*"|[^,])+/g) ?? [];
    if (items.length === 0) throw new InvalidArgumentError('The list is empty.');
    return [...earlier, ...items.map((item) => parse(item.trim().replace(/^"(.*)"$/s, '$1')))];
  };
}

export function oneOf<T extends string>(choices: readonly T[]): Parser<T> {
  return (text) => {
    const choice = choices.find((each) => each === text.toLowerCase());
    if (choice) return choice;
    throw new InvalidArgumentError(`"${text}" is not one of ${choices.join(', ')}.`);
  };
}

export function count(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError(`"${text}" is not a whole number above zero.`);
}

export function milliseconds(text: string): number {
  const value = /^(\d+\.?\d*|\.\d+)(ms)?$/.test(text) ? parseFloat(text) : NaN;
  if (value <= 1000) return value;
  throw new InvalidArgumentError(`"${text}" is not a number of milliseconds from 0 to 1000.`);
}

export function kilobytes(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_536) return Number(text);
  throw new InvalidArgumentError(`"${text}" is not a number of kilobytes from 0 to 65536.`);
}

export function seconds(text: string): number {
  const [, amount, unit = 's'] = /^(\d+\.?\d*)(s|m|min|h)?$/.exec(text) ?? [];
  if (Number(amount) > 0) return Number(amount) * (unit === 'h' ? 3600 : unit === 's' ? 1 : 60);
  throw new InvalidArgumentError(`"${text}" is not a time such as 90, 90s, 10m or 2h.`);
}

export function percent(text: string): number {
  if (/^\d+\.?\d*%?$/.test(text) && parseFloat(text) > 0) return parseFloat(text);
  throw new InvalidArgumentError(`"${text}" is not a percentage above zero.`);
}

export function sizeName(text: string): string {
  const name = text
    .toLowerCase()
    .replace(/^(\d+)k$/, '$1000')
    .replace(/^(\d+)m$/, '$1000000')
    .replaceAll('_', '');
  if (size.safeParse(name).success) return name;
  throw new InvalidArgumentError(`"${text}" is not small, medium, large or a row count such as 300k.`);
}

export function shard(text: string): NonNullable<Request['shard']> {
  const [index = 0, total = 0] = /^\d+\/\d+$/.test(text) ? text.split('/').map(Number) : [];
  if (index >= 1 && index <= total) return { index, count: total };
  throw new InvalidArgumentError('Write K/N, with K from 1 to N.');
}

export function settingAxis(text: string, earlier: Record<string, string[]> = {}): Record<string, string[]> {
  const [name, values] = parseAssignment(text, 'all sides');
  return { ...earlier, [name]: listOf(String)(values || '""', earlier[name]) };
}

export function sideSetting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [name, value] = parseAssignment(text, 'one side');
  return { ...earlier, [name]: value };
}

/** NAME=PATH, NAME=rev:REV or NAME=set:SETTING=VALUE. Options with one name add up to one side. */
export function extraSide(text: string, earlier: ExtraSide[] = []): ExtraSide[] {
  const [, name, kind, value] = /^([^=]+)=(?:(rev|set):)?(.+)$/s.exec(text) ?? [];
  if (!name || !value) {
    throw new InvalidArgumentError('Write NAME=PATCH, NAME=rev:REV or NAME=set:SETTING=VALUE.');
  }
  const side = earlier.find((each) => each.name === name) ?? { name, patches: [], settings: {} };
  if (kind === 'rev') side.rev = value;
  else if (kind === 'set') side.settings = sideSetting(value, side.settings);
  else side.patches.push(value);
  return earlier.includes(side) ? earlier : [...earlier, side];
}
