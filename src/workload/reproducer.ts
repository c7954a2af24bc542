/** One case of a workload as a script for plain psql. */
import { formatSettings } from '../model/format';
import type { Case } from '../model/plan';
import type { Settings } from '../model/settings';
import type { Statement } from './lexer';
import type { Workload } from './parse';
import { assignment, scripted, sqlOf } from './statements';

/** `workload` is as the case runs it. `last` is run in place of a timed step that is no SQL. */
export function reproducerOf(
  workload: Workload,
  { rows, variables }: Case,
  settings: Settings,
  last?: string,
): string {
  const { setup, backgrounds, before, measure, check, timed } = workload;
  const statements = measure.length > 0 ? measure.map(textOf) : last ? [`${last.replace(/;\s*$/, '')};`] : [];
  const given = formatSettings(settings);
  return [
    '-- Run it with psql -X -f, in an empty database.',
    ...(given.length > 0 ? [`-- The server was started with ${given.join(' ')}.`] : []),
    ...(backgrounds.length > 0 ? ["-- The workload's other sessions are not in it."] : []),
    ...(timed.kind === 'shell'
      ? ['-- After the set-up, this ran in a shell:', timed.script.trim().replace(/^/gm, '--   ')]
      : []),
    ...Object.entries({ rows: String(rows), ...variables }).map((pair) => assignment(...pair)),
    ...Object.entries(workload.settings).map(
      ([name, value]) =>
        `SELECT set_config(name, '${(settings[name] ?? value).replaceAll("'", "''")}', false) FROM pg_settings WHERE name = '${name}' AND context ~ 'user';`,
    ),
    'SET seed = 0.5;',
    setup.script.replace(/^-- @.*\n?/gm, '').trim(),
    ...before.map(textOf),
    ...statements,
    ...check.map(textOf),
    '',
  ].join('\n');
}

function textOf(statement: Statement): string {
  return statement.shell === undefined ? scripted(sqlOf(statement, {}), statement) : `\\!${statement.shell}`;
}
