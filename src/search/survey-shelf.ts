/** The parts of surveys in the cache, as one base keeps and borrows them. */
import { omit } from 'es-toolkit';
import * as z from 'zod';
import { ensureBuilt, findBuilt } from '../meson/lineages';
import type { BuiltSide } from '../prepare/builds';
import type { findEntry } from '../system/cache';
import { hashOf } from '../system/files';
import type { Home } from '../system/paths';
import type { Neighbour } from './neighbours';
import { surveyedSchema, type Part, type Surveyed } from './survey-parts';
import type { Suite } from './test-suites';

/** Of the cached parts. */
const FORMAT = 2;

/** A part, or one script's file. */
type Item = Part | string;

/** An entry has only what its own base gave. One that a stranger's build gave serves only strangers' bases. */
export interface Shelf {
  /** Those that the base has, or else the one with this key of a build. */
  find<T extends Item>(items: T[], build?: string): Promise<Map<T, Surveyed[]>>;
  keep(item: Item, surveyed: Surveyed[]): Promise<unknown>;
}

export function shelfOf(home: Home, { build: own, spec }: BuiltSide): Shelf {
  function placeOf(item: Item, build = own.value.key): Parameters<typeof findEntry<Surveyed[]>> {
    const what =
      typeof item === 'string'
        ? item
        : 'suite' in item
          ? item.suite.folder
          : item.workload.name + item.workload.text;
    return [home, 'survey', hashOf(FORMAT, build, what), z.array(surveyedSchema)];
  }
  return {
    async find<T extends Item>(items: T[], build?: string) {
      const found = new Map<T, Surveyed[]>();
      for (const item of items) {
        const entry = await findBuilt(spec, placeOf(item, build));
        if (entry) found.set(item, entry.value);
      }
      return found;
    },
    keep: (item, surveyed) => ensureBuilt(spec, placeOf(item), () => Promise.resolve(surveyed)),
  };
}

/** What one neighbour has lent. */
export interface Loan {
  neighbour: Neighbour;
  workloads: Surveyed[];
  scripts: Surveyed[];
  /** Of the suites that it has lent, the scripts that it did not have. */
  newScripts: string[];
}

/** Each part from the nearest that has it. */
export async function borrow(
  shelf: Shelf,
  neighbours: Neighbour[],
  parts: Part[],
): Promise<{ lent: Map<Part, Surveyed[]>; loans: Loan[] }> {
  const [lent, loans] = [new Map<Part, Surveyed[]>(), [] as Loan[]];
  for (const neighbour of neighbours) {
    const wanted = parts.filter((part) => !lent.has(part));
    const found = await shelf.find(wanted, neighbour.build);
    if (found.size === 0) continue;
    // A new suite can wait, like a new script, until a patch may need it.
    const isNew = ({ scripts }: Suite): boolean => scripts.every(({ file }) => !neighbour.files[file]);
    for (const part of wanted) if ('suite' in part && isNew(part.suite)) found.set(part, []);

    const loan: Loan = { neighbour, workloads: [], scripts: [], newScripts: [] };
    for (const [part, surveyed] of found) {
      const files = 'suite' in part ? part.suite.scripts.map(({ file }) => file) : undefined;
      const calls = surveyed
        .filter(({ name }) => !files || files.includes(name))
        // Held against another base's answers, a patch would be blamed for what the bases differ in.
        .map((each) => omit(each, ['answers']));
      lent.set(part, calls);
      loan[files ? 'scripts' : 'workloads'].push(...calls);
      loan.newScripts.push(...(files ?? []).filter((file) => !calls.some(({ name }) => name === file)));
    }
    loans.push(loan);
  }
  return { lent, loans };
}
