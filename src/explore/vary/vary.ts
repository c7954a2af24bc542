/** Draws variations: by their own weight, by what the diff suggests, and by what has paid so far. */
import { attempt } from 'es-toolkit';
import type { Draw } from '../draw';
import type { Priors } from '../priors';
import { tidied, type Script } from '../script';
import type { Table } from '../tables';
import { BORROWED } from './borrowed';
import { CONSTANTS } from './constants';
import { COUNTS } from './counts';
import { LESS } from './less';
import { QUERIES } from './queries';
import { SCHEMA } from './schema';
import { SETTINGS } from './settings';
import { STATE } from './state';
import { TAILORED } from './tailored';
import { VALUES } from './values';
import { WRAPPERS } from './wrappers';

export const VARIATIONS = {
  ...COUNTS,
  ...VALUES,
  ...QUERIES,
  ...CONSTANTS,
  ...BORROWED,
  ...WRAPPERS,
  ...SCHEMA,
  ...TAILORED,
  ...STATE,
  ...SETTINGS,
  ...LESS,
};

export interface Varied {
  script: Script;
  kinds: string[];
}

export interface Varier {
  /** Nothing if what was drawn does not apply. */
  vary(script: Script, tables: Table[], changes: number, first?: string): Varied | undefined;
  /** `worth` is from 0 to 1, and `cost` in milliseconds. */
  learn(kinds: string[], worth: number, cost: number): void;
}

/** Each kind is taken to have had this much success, in this long, before it is first tried. */
const [PRIOR_WORTH, PRIOR_COST] = [1, 1500];

export function varierFor(priors: Priors, draw: Draw): Varier {
  const kinds = Object.entries(VARIATIONS).map(([name, variation]) => ({
    name,
    variation,
    weight: variation.weight * priors.favour(variation.suggestedBy),
    worth: PRIOR_WORTH,
    cost: PRIOR_COST,
  }));
  return {
    vary(given, tables, changes, first) {
      // Other data may have ties.
      const varied: Varied = { script: { ...given, definedSql: undefined }, kinds: [] };
      while (varied.kinds.length < changes) {
        const allowed = kinds.filter(({ name }) => varied.kinds.length > 0 || name === (first ?? name));
        const { name, variation } = draw.pick(
          allowed,
          ({ weight, worth, cost }) => weight * Math.sqrt(worth / cost),
        );
        // A statement of a stranger's test may have any form, and costs no more than this variation.
        const [, script] = attempt(() =>
          tidied(variation.make({ ...draw, script: varied.script, tables, priors })),
        );
        if (!script) return undefined;
        varied.script = script;
        varied.kinds.push(name);
      }
      return varied;
    },
    learn(names, worth, cost) {
      for (const kind of kinds.filter(({ name }) => names.includes(name))) {
        kind.worth += worth;
        kind.cost += cost;
      }
    },
  };
}
