/** A workload's @setup as psql is given it, and what comes back. */
import * as z from 'zod';
import { control } from '../model/controls';
import { RunError } from '../model/errors';
import type { SessionState, Setup } from '../model/setup';
import { lastLines } from '../system/processes';
import { withSandboxHint, type Sandbox } from '../system/sandbox';
import { readSql } from './connection';
import { AT_LINE } from './load-place';

const MARK = 'patchbench says';

const stateSchema = z.object({
  inTransaction: z.boolean(),
  settings: z.array(z.string()),
  roles: z.array(z.string()),
  prepared: z.array(z.string()),
});

/** It stops at a shell command that fails, and ends by printing the state of its session. */
export function setupScript({ script, shellLines, customSettings, wantedVariables }: Setup): string {
  const lines = [...script.split('\n'), ';'];
  lines[0] = `\\set SHELL_ERROR false \\\\ ${lines[0]}`;
  // At the start of the next line, because a shell command takes all of its own, and the numbers must stay.
  for (const line of shellLines) {
    // With an unset variable, `rm -rf $DIR/*` would be `rm -rf /*`.
    const shell = ` \\warn ${AT_LINE} ${line} \\\\ \\! set -u; `;
    lines[line - 1] = lines[line - 1]?.replace(/(?<=^|;|\\\\)\s*\\!\s(?=\s*\S)/, shell) ?? '';
    lines[line] =
      `\\if :SHELL_ERROR \\warn ${MARK} failure ${line} :SHELL_EXIT_CODE \\q \\endif \\\\ ${lines[line]}`;
  }
  return [
    ...lines,
    `\\set patchbench_custom {${customSettings.join()}}`,
    readSql('session'),
    `\\echo ${MARK} state :patchbench_state`,
    ...wantedVariables.map(
      (name) =>
        `\\if :{?${name}} \\\\ SELECT pg_catalog.jsonb_build_array('${name}', :'${name}') AS patchbench_pair \\gset\n\\echo ${MARK} variable :patchbench_pair \\endif`,
    ),
  ].join('\n');
}

export function readSessionState(
  output: string,
  setup: Setup,
  rows: number,
  fileName: string,
  sandbox?: Sandbox,
): SessionState {
  const said = (what: string): string[] =>
    [...output.matchAll(new RegExp(`${MARK} ${what} (.*)`, 'g'))].map(([, text = '']) => text);
  const [line, status] = said('failure')[0]?.split(' ') ?? [];
  if (line) {
    const complaint = lastLines(output.slice(0, output.indexOf(MARK)), 4);
    throw new RunError(
      `${fileName}:${line}: the shell command ended with status ${status}. If that does no harm, end it with "|| true".\n${withSandboxHint(complaint, sandbox)}`.trim(),
    );
  }
  const [json] = said('state');
  if (!json) {
    throw new RunError(
      `${fileName}: @setup left psql before its end. Remove the \\q, or close what is open.`,
    );
  }
  const { inTransaction, settings, roles, prepared } = stateSchema.parse(JSON.parse(json));
  if (inTransaction) {
    throw new RunError(`${fileName}: @setup leaves a transaction open, whose work would be lost. End it.`);
  }
  const variables = Object.fromEntries(said('variable').map((pair) => JSON.parse(pair) as [string, string]));
  if (variables.rows !== String(rows)) {
    throw new RunError(
      `${fileName}: @setup sets rows to ${variables.rows}, but the case's size is ${rows}. Give the size with ${control('--size')}, or rename the variable.`,
    );
  }
  const reset = Object.entries(setup.variables ?? {}).find(([name, value]) => variables[name] !== value);
  if (reset) {
    throw new RunError(
      `${fileName}: @setup sets ${reset[0]} itself, so varying it would have no effect. Remove one of the two.`,
    );
  }
  return { variables, statements: [...setup.loads, ...settings, ...prepared, ...roles] };
}

export function explainPsqlFailure(output: string, fileName: string): string {
  const errors = output.slice(Math.max(0, output.search(/^psql:.*(error|fatal|panic):/im)));
  return errors
    .replaceAll('psql:<stdin>', () => fileName)
    .split('\n')
    .slice(0, 4)
    .join('\n')
    .trim();
}
