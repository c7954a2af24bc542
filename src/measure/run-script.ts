/** Our end of run-script.c. */
import { chown, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { RunError } from '../model/errors';
import { commandAt } from '../postgres/installation';
import { lastLines, runCommand } from '../system/processes';
import { shellWith } from '../workload/shell';
import type { ReadyServer } from './server-job';

const SOURCE = 'src/measure/run-script.c';

export type ScriptTimes = Record<'elapsedMs' | 'userCpuMs' | 'systemCpuMs', number>;

/** On the disk under test. */
export function scriptFolderOf(dataFolder: string): string {
  return `${dataFolder}-script`;
}

/** Under the server's account, since initdb and its kin refuse root. `line` is where the file has it. */
export async function runScript(ready: ReadyServer, script: string, line: number): Promise<ScriptTimes> {
  const { server, workArea, workFolder, dataFolder, sender, signal } = ready;
  const { account } = server;
  const cwd = scriptFolderOf(dataFolder);
  await mkdir(cwd, { recursive: true });
  if (account) await chown(cwd, account.uid, account.gid);
  const file = path.join(workFolder, 'script.sh');
  const prologue = `set -Eeo pipefail; trap 'echo "patchbench-line $LINENO $?" >&2' ERR; `;
  const body = shellWith(script, sender.variables).replace(/^[ \t]*--(\s.*|@.*)?$/gm, '');
  await writeFile(file, prologue + '\n'.repeat(line - 1) + body);

  const command = commandAt(server, [await workArea.program(SOURCE), 'bash', file], account);
  const env = { ...command.env, HOME: cwd, GCOV_PREFIX: ready.start?.env?.GCOV_PREFIX };
  const { ok, output } = await runCommand({ ...command, cwd, env }, { signal, keepsTail: true });
  const [, elapsed, user, system] = /^patchbench-times (\S+) (\S+) (\S+)$/m.exec(output) ?? [];
  if (ok && elapsed) {
    return { elapsedMs: Number(elapsed), userCpuMs: Number(user), systemCpuMs: Number(system) };
  }
  const [, failedLine = line, status] = /^patchbench-line (\d+) (\d+)/m.exec(output) ?? [];
  const complaint = lastLines(
    output.replace(/^patchbench-line.*\n?/gm, '').replaceAll(file, sender.fileName),
    4,
  );
  throw new RunError(
    `${sender.fileName}:${failedLine}: the command failed${status ? ` with status ${status}` : ''}.\n${complaint}`.trim(),
  );
}
