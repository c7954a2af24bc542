/** A side of a stored run, up on a case's data, for as long as someone has a psql on it. */
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { withStartedServer } from '../measure/ready-server';
import type { ReadyServer } from '../measure/server-spec';
import { InputError, RunError } from '../model/errors';
import { currentFailures } from '../model/facts';
import { formatList } from '../model/format';
import type { Run } from '../model/run';
import { commandAt, programOf } from '../postgres/installation';
import { caseLabel } from '../report/cases';
import { journalInMemory } from '../store/journal';
import { newRun } from '../store/store';
import type { Command } from '../system/processes';
import type { Sandbox } from '../system/sandbox';
import type { Statement } from '../workload/lexer';
import { assignment, scripted, sqlOf } from '../workload/statements';
import { withCases } from './measure-run';
import type { Services } from './services';
import { withTestbed } from './testbed';

const LONGEST_SECONDS = 2_000_000;

/** `use` runs the command, which is the side's own psql. */
export async function withPsql(
  run: Run,
  wanted: { side: string; caseId?: string; arguments?: string[] },
  services: Services,
  use: (psql: Command, sandbox?: Sandbox) => Promise<void>,
): Promise<void> {
  const { sides, cases } = run.plan;
  const [base] = sides;
  const side = sides.find(({ name }) => name === wanted.side);
  if (!side) {
    throw new InputError(
      `The run has no side "${wanted.side}". It has ${formatList(sides.map(({ name }) => name))}.`,
    );
  }
  const benchCase = cases.find(({ id }) => id === wanted.caseId || (!wanted.caseId && cases.length === 1));
  if (!benchCase) {
    const listing = cases.slice(0, 50).map((each) => `  ${each.id}  ${caseLabel(run.plan, each)}`);
    throw new InputError(['Choose one of the cases with --case:', ...listing].join('\n'));
  }
  const conditions = { ...run.plan.conditions, timeoutSeconds: LONGEST_SECONDS };
  const journal = journalInMemory(
    newRun({
      ...run.plan,
      sides: [base, side],
      cases: [benchCase],
      conditions,
      disk: 'local',
      workRoot: undefined,
    }),
  );
  await withTestbed(run, `a psql on run ${run.id}`, services, (_, holdings) =>
    withCases(holdings, journal, async ([prepared], rig) => {
      const on = prepared?.others[0];
      if (on) await withStartedServer(rig, { prepared, on, repeats: 1 }, openOn);
    }),
  );
  const [failure] = currentFailures(journal.run);
  if (failure) throw new RunError(failure.message);

  async function openOn(ready: ReadyServer): Promise<void> {
    const { server, workArea, prepared } = ready;
    const startup = path.join(ready.workFolder, 'psqlrc');
    await writeFile(startup, startupScript(ready));
    const message = `"${wanted.side}" is up on a copy of ${caseLabel(run.plan, prepared.benchCase)}, undelayed. Leaving psql removes it.`;
    services.emit({ type: 'notice', message });
    const command = commandAt(server, [programOf(server, 'psql'), ...(wanted.arguments ?? [])], undefined, {
      cwd: server.sandbox ? await workArea.folderOf(prepared.workload) : process.cwd(),
      env: { PSQLRC: startup, TERM: process.env.TERM },
    });
    await use(command, server.sandbox);
  }
}

/** The session as a sample has it, with the timed statements in :measure. */
function startupScript({ prepared: { workload }, on, sender: { variables } }: ReadyServer): string {
  const textOf = (statement: Statement): string => scripted(sqlOf(statement, variables), statement);
  const measure = workload.measure.map(textOf).join('\n');
  return [
    '\\set patchbench_quiet :QUIET \\set QUIET on \\o /dev/null',
    ...Object.entries({ ...variables, measure }).map((pair) => assignment(...pair)),
    ...on.dataset.session.statements.map((sql) => scripted(sql)),
    ...workload.before.filter(({ shell, copyFile }) => !shell && !copyFile).map(textOf),
    '\\o \\set QUIET :patchbench_quiet \\unset patchbench_quiet',
  ].join('\n');
}
