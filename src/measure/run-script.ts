/** Our end of run-script.c. */
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { RunError } from '../model/errors';
import { commandAt, scriptFolderOf } from '../postgres/installation';
import { lastLines, runCommand } from '../system/processes';
import { withSandboxHint } from '../system/sandbox';
import { shellWith } from '../workload/shell';
import type { ReadyServer } from './server-spec';

const SOURCE = 'src/measure/run-script.c';

export type ScriptUsage = Record<'elapsedMs' | 'userCpuMs' | 'systemCpuMs' | 'peakBytes', number>;

/** Under the server's account, since initdb and its kin refuse root. `line` is where the file has it. */
export async function runScript(ready: ReadyServer, script: string, line: number): Promise<ScriptUsage> {
  const { workArea, workFolder, dataFolder, sender, signal } = ready;
  const { install, sandbox } = ready.hasOnlyServer ? ready.prepared.base.installation : ready.server;
  const server = { ...ready.server, install, sandbox };
  const { account } = server;
  const cwd = scriptFolderOf(dataFolder);
  const file = path.join(workFolder, 'script.sh');
  const prologue = `set -Eeuo pipefail; exec >/dev/null; trap 'echo "patchbench-line $LINENO $?" >&2' ERR; `;
  const { body, values } = shellWith(script, sender.variables);
  await writeFile(file, prologue + '\n'.repeat(line - 1) + body);

  const env = { ...values, HOME: cwd, GCOV_PREFIX: ready.start?.env?.GCOV_PREFIX };
  const command = commandAt(server, [await workArea.program(SOURCE), 'bash', file], account, { cwd, env });
  const { ok, output } = await runCommand(command, { signal, keepsTail: true });
  const [, elapsed, user, system, peakKb] = /^patchbench-times (\S+) (\S+) (\S+) (\d+)$/m.exec(output) ?? [];
  if (ok && elapsed) {
    return {
      elapsedMs: Number(elapsed),
      userCpuMs: Number(user),
      systemCpuMs: Number(system),
      peakBytes: Number(peakKb) * 1024,
    };
  }
  const [, failedLine = line, status] = /^patchbench-line (\d+) (\d+)/m.exec(output) ?? [];
  const complaint = lastLines(
    output.replace(/^patchbench-line.*\n?/gm, '').replaceAll(file, sender.fileName),
    4,
  );
  throw new RunError(
    `${sender.fileName}:${failedLine}: the command failed${status ? ` with status ${status}` : ''}.\n${withSandboxHint(complaint, server.sandbox)}`.trim(),
  );
}
