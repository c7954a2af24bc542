/** What the text in and around a diff says to try first. It orders the search, and never limits it. */
import { memoize } from 'es-toolkit';
import { readObjects, type Repository } from '../git/repository';
import { unique } from '../model/collections';
import type { Change } from '../model/plan';
import { PLANNER_CODE } from '../model/query-plans';
import type { Connection } from '../postgres/connection';
import type { Fragments } from './fragments';
import { type SqlFunction, listFunctions } from './sql-functions';

export interface Setting {
  name: string;
  /** Other than the one that it has. */
  values: string[];
  weight: number;
}

export interface Priors {
  /** The diff's own lines, and the names of its files and functions. */
  text: string;
  /** How much likelier a variation is for these words: most if the diff itself has them, less if the lines near it do. */
  favour: (words?: RegExp) => number;
  /** The SQL functions that can be called on made-up values, with those near the patch first. */
  functions: SqlFunction[];
  /** The constants in those lines, and those that the changed functions were seen to compare with. */
  numbers: Set<number>;
  /** Those that a session may change. */
  settings: Setting[];
  /** Of the tests that have been run. */
  fragments: Fragments;
  isAboutPlans: boolean;
}

const NEAR_LINES = 25;

const SETTINGS = `SELECT name, category ~ 'Method|Memory' AS "isUsual", array_remove(CASE vartype
    WHEN 'bool' THEN ARRAY['on', 'off']
    WHEN 'enum' THEN enumvals
    ELSE ARRAY[min_val, least(greatest(setting::numeric, 1) * 50, max_val::numeric)::text] END, setting) AS values
  FROM pg_settings
  WHERE context IN ('user', 'superuser') AND vartype <> 'string' AND name !~ 'timeout|delay|seed|stack|^jit|^temp_file|^io_|read_only|^max_parallel_workers$|xml|bytea'
    AND category ~ 'Query Tuning|Resource Usage|Vacuuming|Statement Behavior|Write-Ahead Log / Settings'
  ORDER BY name`;

export async function readPriors(
  repo: Repository,
  changes: Change[],
  { client }: Connection,
): Promise<Priors> {
  const [near, whole]: [string[], string[]] = [changes.map(({ path }) => path), []];
  const own = [...near, ...changes.flatMap(({ hunks }) => hunks.flatMap(({ functions }) => functions))];
  for (const { oldBlob, newBlob, hunks } of changes) {
    const texts = await readObjects(repo, [oldBlob ?? newBlob ?? '', newBlob ?? '']);
    for (const [side, text = ''] of texts.map((each) => each?.toString()).entries()) {
      whole.push(text);
      for (const { oldStart, oldCount, newStart, newCount } of hunks) {
        const [start, count] = side ? [newStart, newCount] : [oldStart, oldCount];
        const lines = text.split('\n');
        near.push(...lines.slice(Math.max(0, start - NEAR_LINES), start + count + NEAR_LINES));
        own.push(...lines.slice(Math.max(0, start - 2), start + count + 1));
      }
    }
  }
  const [text, ownText] = [near.join('\n'), own.join('\n')];
  // A setting's variable is mostly its name, in one letter case or another.
  const namesIn = (code: string): Set<string> =>
    new Set(code.toLowerCase().replaceAll('_', '').match(/\w+/g));
  const [nearNames, fileNames] = [namesIn(text), namesIn(whole.join())];
  const { rows } = await client.query<Omit<Setting, 'weight'> & { isUsual: boolean }>(SETTINGS);
  return {
    text: ownText,
    favour: memoize((words?: RegExp) => (words?.test(ownText) ? 5 : words?.test(text) ? 2 : 1)),
    functions: await listFunctions(client, changes, whole.join('\n')),
    numbers: new Set(unique(text.match(/\b[1-9]\d{1,5}\b/g) ?? []).map(Number)),
    settings: rows.map(({ name, values, isUsual }) => {
      const bare = name.replaceAll('_', '');
      return {
        name,
        values,
        weight: nearNames.has(bare) ? 60 : fileNames.has(bare) ? 10 : isUsual ? 1 : 0.15,
      };
    }),
    fragments: new Map(),
    isAboutPlans: changes.some(({ path }) => PLANNER_CODE.test(path)),
  };
}
