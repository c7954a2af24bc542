/** Gives each part of a text the fullest of its forms that there is room for. */
import { mapValues } from 'es-toolkit';
import { sum } from '../model/collections';

/** The fullest first. The last is what must be said, if anything must, and is given even without room. */
export type Forms = string[][];

export function optional(...forms: Forms): Forms {
  return [...forms, []];
}

/** The parts get their room in the order of their keys. A blank line parts the blocks that `layOut` makes. */
export function fitted<Name extends string>(
  parts: Record<Name, Forms>,
  layOut: (lines: Record<Name, string[]>) => string[][],
  mostLines: number,
): Record<Name, string[]> {
  const chosen = mapValues(parts, (forms) => forms.at(-1) ?? []);
  for (const name of Object.keys(parts) as Name[]) {
    const fits = (lines: string[]): boolean =>
      sum(layOut({ ...chosen, [name]: lines }).map(({ length }) => length && length + 1)) - 1 <= mostLines;
    chosen[name] = parts[name].find(fits) ?? chosen[name];
  }
  return chosen;
}
