/** A side of a stored run, up on a case's data, for as long as someone has a psql on it. */
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { plainDisk } from '../disk/disk';
import { openRepository } from '../git/repository';
import { sweep } from '../machine/clean';
import { takeMachine } from '../machine/lock';
import { openWorkArea } from '../machine/work-area';
import { withStartedServer } from '../measure/ready-server';
import type { ReadyServer } from '../measure/server-spec';
import { InputError, RunError } from '../model/errors';
import { currentFailures } from '../model/facts';
import { formatList } from '../model/format';
import type { Run } from '../model/run';
import { commandAt, programOf } from '../postgres/installation';
import { buildSides } from '../prepare/builds';
import { prepareCases } from '../prepare/cases';
import { openDataDisk } from '../prepare/data-disk';
import { caseLabel } from '../report/cases';
import { journalInMemory } from '../store/journal';
import { newRun } from '../store/store';
import type { Command } from '../system/processes';
import type { Sandbox } from '../system/sandbox';
import { requireTools } from '../system/tools';
import { sqlOf } from '../workload/statements';
import { builderFor } from './builder';
import type { Services } from './services';

const LONGEST_SECONDS = 2_000_000;

/** `use` runs the command, which is the side's own psql. */
export async function withPsql<T>(
  run: Run,
  wanted: { side: string; caseId?: string; arguments?: string[] },
  services: Services,
  use: (psql: Command, sandbox?: Sandbox) => Promise<T>,
): Promise<T> {
  const { home, signal, emit } = services;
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
  await requireTools('build');
  const journal = journalInMemory(newRun({ ...run.plan, sides: [base, side], cases: [benchCase] }));
  const builder = await builderFor(run, services);

  await using _machine = await takeMachine(`a psql on run ${run.id}`, home, signal, emit);
  await sweep(home);
  await using repo = await openRepository(run.plan.repo);
  const built = await buildSides(repo, builder, journal, emit);
  await using workArea = await openWorkArea(builder);
  const limits = { workArea, timeoutSeconds: LONGEST_SECONDS, signal };
  const [prepared] = await prepareCases(built, { ...limits, home, emit }, journal);
  const on = prepared?.others[0];
  if (!on) throw new RunError(currentFailures(journal.run)[0]?.message ?? 'The data could not be loaded.');
  await using dataDisk = await openDataDisk(plainDisk('local', workArea.folder), workArea, home);
  return await withStartedServer({ ...limits, dataDisk }, { prepared, on, repeats: 1 }, async (ready) => {
    const startup = path.join(ready.workFolder, 'psqlrc');
    await writeFile(startup, startupScript(ready));
    const message = `"${side.name}" is up on a copy of ${caseLabel(run.plan, benchCase)}, undelayed. Leaving psql removes it.`;
    emit({ type: 'notice', message });
    const { server } = ready;
    const command = commandAt(server, [programOf(server, 'psql'), ...(wanted.arguments ?? [])], undefined, {
      cwd: server.sandbox ? await workArea.folderOf(prepared.workload) : process.cwd(),
      env: { PSQLRC: startup, TERM: process.env.TERM },
    });
    return use(command, server.sandbox);
  });
}

/** The session as a sample has it, with the timed statements in :measure. */
function startupScript({ prepared: { workload }, on, sender: { variables } }: ReadyServer): string {
  const quoted = (text: string): string => `'${text.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`;
  const measure = workload.measure.map(
    (each) => `${sqlOf(each, variables)}\n${each.isGenerator ? '\\gexec' : ';'}`,
  );
  const before = workload.before
    .filter(({ shell, copyFile }) => !shell && !copyFile)
    .map(
      (each) => `${sqlOf(each, variables)}\n;${each.copyData === undefined ? '' : `\n${each.copyData}\\.`}`,
    );
  return [
    '\\set patchbench_quiet :QUIET \\set QUIET on \\o /dev/null',
    ...Object.entries({ ...variables, measure: measure.join('\n') }).map(
      ([name, value]) => `\\set ${name} ${quoted(value)}`,
    ),
    ...on.dataset.session.statements.map((sql) => `${sql}\n;`),
    ...before,
    '\\o \\set QUIET :patchbench_quiet \\unset patchbench_quiet',
  ].join('\n');
}
