/** An option's value from an editor setting, which takes whatever the option's flag takes. */
import { upperFirst } from 'es-toolkit';
import { InputError } from './errors';
import { joinList, type Option } from './values';

/** Nothing if it leaves the option ungiven. */
export function readSetting(option: Option<unknown>, given: unknown): unknown {
  if (given === undefined || given === option.default) return undefined;
  if (typeof option.default === 'boolean') {
    if (typeof given === 'boolean') return given;
    throw new InputError('It must be true or false, without quotes.');
  }
  const [flag] = option.flags;
  const value = argumentsOf(given).reduce<unknown>((earlier, text) => flag?.read(text, earlier), undefined);
  const { data, error } = option.schema.optional().safeParse(value);
  if (error) throw new InputError(`${upperFirst(error.issues[0]?.message ?? '')}.`);
  return data;
}

/** What would follow the flag, each time that it is given. */
function argumentsOf(given: unknown): string[] {
  if (Array.isArray(given)) return given.map(textOf);
  if (typeof given !== 'object' || given === null) return [textOf(given)];
  return Object.entries(given).map(
    ([name, values]) => `${name}=${Array.isArray(values) ? joinList(values.map(textOf)) : textOf(values)}`,
  );
}

function textOf(value: unknown): string {
  if (['string', 'number', 'boolean'].includes(typeof value)) return String(value);
  throw new InputError(`${JSON.stringify(value)} is neither text nor a number.`);
}
