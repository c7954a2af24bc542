import { constants, openSync } from 'node:fs';
import { mkdtemp, readFile } from 'node:fs/promises';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import * as vscode from 'vscode';
import { PKEXEC, spawnAsRoot, type RootCommand, type RootProcess } from '../../disk/helper-session';
import type { Services } from '../../run/services';
import { isRoot } from '../../system/account';
import { remove } from '../../system/files';
import { requireSuccess } from '../../system/processes';
import type { Host } from '../../worker/client';
import { log } from '../log';
import { configuredHome, setting } from '../settings';

export function editorServices(
  signal: AbortSignal,
  emit: Services['emit'],
): Omit<Host, 'showStep' | 'leaving'> {
  const elevator = isRoot() ? [] : setting('elevation') === 'pkexec' ? PKEXEC : undefined;
  function explainRoot({ explanation }: RootCommand): void {
    log().info(explanation);
    if (elevator === PKEXEC) void vscode.window.showInformationMessage(`Patchbench: ${explanation}`);
  }
  return {
    home: configuredHome(),
    cacheCapBytes: setting('cacheGigabytes') * 2 ** 30,
    signal,
    emit,
    sandbox: setting('sandbox') ? 'preferred' : 'off',
    elevator,
    explainRoot,
    async launchAsRoot(command) {
      explainRoot(command);
      return elevator ? spawnAsRoot(elevator, command.argv) : sudoInTerminal(command);
    },
  };
}

const SUDO_SCRIPT =
  'printf "%s\\n\\n" "$1"; pipes=$2; shift 2; exec sudo -- "$@" <"$pipes/in" >"$pipes/out" 2>"$pipes/errors"';

/** sudo asks in a terminal of its own, also under Remote-SSH, while we talk to the helper through two pipes. */
async function sudoInTerminal({ argv, explanation }: RootCommand): Promise<RootProcess> {
  const pipes = await mkdtemp(path.join(tmpdir(), 'patchbench-sudo-'));
  await requireSuccess({ argv: ['mkfifo', 'in', 'out'], cwd: pipes });
  const open = (name: string, mode: number): number =>
    openSync(path.join(pipes, name), mode | constants.O_NONBLOCK);
  const toHelper = new Socket({ fd: open('in', constants.O_RDWR), readable: false });
  const fromHelper = new Socket({ fd: open('out', constants.O_RDONLY), writable: false });
  const [input, output] = [new PassThrough(), new PassThrough()];
  // A pipe cannot be half closed, so the helper sees the end of its input only when we let go of it.
  input.on('data', (chunk: Buffer) => toHelper.write(chunk)).on('end', () => toHelper.destroy());
  fromHelper.pipe(output);

  const terminal = vscode.window.createTerminal({
    name: 'Patchbench disk',
    shellPath: '/bin/sh',
    shellArgs: ['-c', `(${SUDO_SCRIPT}); true`, 'sh', explanation, pipes, ...argv],
    isTransient: true,
  });
  terminal.show();
  const ended = new Promise<void>((resolve) => {
    const listener = vscode.window.onDidCloseTerminal(
      (closed) => closed === terminal && fromHelper.destroy(),
    );
    fromHelper.on('close', () => resolve(void listener.dispose()));
  }).then(async () => {
    output.end();
    terminal.dispose();
    const errors = await readFile(path.join(pipes, 'errors'), 'utf8').catch(() => '');
    await remove(pipes);
    return errors;
  });
  return { input, output, ended, cancel: () => terminal.dispose() };
}
