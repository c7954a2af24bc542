/** Draws among forms of SQL, by what the diff speaks of and by how near each has come to the patch. */
import type { Draw } from '../draw';
import type { Priors } from '../priors';

/** With the words by which a diff may speak of it. */
export type Form = string | readonly [sql: string, suggestedBy: RegExp, ...rest: unknown[]];

export interface Chooser extends Draw {
  choose: <T extends Form>(forms: readonly T[]) => T;
  /** Gives a function that credits the forms which were chosen since the last call. `nearness` is from 0 to 1. */
  close(): (nearness: number) => void;
}

/** A form that has never come near may yet do so with other data. */
const LEAST_WEIGHT = 0.03;

const sqlOf = (form: Form): string => (typeof form === 'string' ? form : form[0]);

export function chooserFor({ favour }: Pick<Priors, 'favour'>, draw: Draw): Chooser {
  const records = new Map<string, { tries: number; total: number }>();
  let open: string[] = [];
  function weightOf(form: Form): number {
    const { tries = 0, total = 0 } = records.get(sqlOf(form)) ?? {};
    const suggested = typeof form === 'string' ? 1 : favour(form[1]) ** 1.5;
    return suggested * Math.max(LEAST_WEIGHT, (1 + total) / (1 + tries));
  }
  return {
    ...draw,
    choose(forms) {
      const form = draw.pick(forms, weightOf);
      open.push(sqlOf(form));
      return form;
    },
    close() {
      const chosen = new Set(open);
      open = [];
      return (nearness) => {
        for (const sql of chosen) {
          const { tries = 0, total = 0 } = records.get(sql) ?? {};
          records.set(sql, { tries: tries + 1, total: total + nearness });
        }
      };
    },
  };
}
