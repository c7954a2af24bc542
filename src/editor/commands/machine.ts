import * as vscode from 'vscode';
import { diskState } from '../../disk/disk';
import { clean } from '../../machine/clean';
import { diagnose, formatDiagnosis } from '../../machine/doctor';
import type { Commands } from '../entry-points';
import { log } from '../log';
import { editorServices } from '../running/services';

export function machineCommands(onDiskChange: () => Promise<void>): Commands {
  async function takeDown(caches = false): Promise<void> {
    const removed = await clean(
      editorServices(new AbortController().signal, () => undefined),
      { caches },
    );
    await onDiskChange();
    void vscode.window.showInformationMessage(
      removed.length > 0
        ? `Patchbench removed ${removed.join(', ')}.`
        : 'Patchbench has left nothing behind.',
    );
  }

  return {
    showLog: () => log().show(),
    async getStarted() {
      const open = (): Thenable<unknown> =>
        vscode.commands.executeCommand('workbench.action.openWalkthrough', 'patchbench.patchbench#start');
      // VS Code may only learn of extensions' walkthroughs from the first call, and then shows its own.
      await open();
      await open();
    },
    takeDownDisk: () => takeDown(),
    async emptyCaches() {
      const options = { modal: true, detail: 'Runs are kept. The next one starts with a full build.' };
      if (await vscode.window.showWarningMessage('Remove all cached builds and data?', options, 'Remove')) {
        await takeDown(true);
      }
    },
    async diskStatus() {
      const { present, mountPoint } = await diskState();
      await onDiskChange();
      if (!present) {
        return void vscode.window.showInformationMessage(
          'No delayed disk is up. Each run makes its own, and takes it down.',
        );
      }
      const message = `The delayed disk is ${mountPoint ? `up, at ${mountPoint}` : 'half up'}.`;
      if (await vscode.window.showInformationMessage(message, 'Take It Down')) await takeDown();
    },
    async doctor() {
      const diagnosis = await diagnose();
      log().info(`\n${formatDiagnosis(diagnosis)}`);
      const lacking = diagnosis.checks
        .filter(({ state }) => state !== 'ok')
        .map(({ name, detail }) => `${name} (${detail})`);
      const { installCommand } = diagnosis;
      const choice = await (lacking.length === 0
        ? vscode.window.showInformationMessage('Patchbench: this machine has all that is needed.', 'Show Log')
        : vscode.window.showWarningMessage(
            `Patchbench lacks ${lacking.join(', ')}.`,
            ...(installCommand ? ['Install…'] : []),
            'Show Log',
          ));
      if (choice === 'Show Log') log().show();
      if (choice !== 'Install…' || !installCommand) return;
      // Typed but not run: the user reads it and presses Enter.
      const terminal = vscode.window.createTerminal('Patchbench set-up');
      terminal.show();
      terminal.sendText(installCommand, false);
    },
  };
}
