/** What VS Code is told of at activation. Each part hands over to the app, which is loaded later. */
import * as vscode from 'vscode';
import { checkouts } from './checkouts';

export const SCHEME = 'patchbench';
export const PANEL_TYPE = 'patchbench.result';
export const TASK_TYPE = 'patchbench';

/** Keyed by the command's id, less its "patchbench." */
export type Commands = Record<string, (...args: never[]) => unknown>;

export interface App {
  runCommand(name: string, args: never[]): Promise<void>;
  lenses: Required<vscode.CodeLensProvider>;
  panel: vscode.WebviewPanelSerializer;
  runs: Pick<Required<vscode.TreeDataProvider<vscode.TreeItem>>, 'getChildren' | 'onDidChangeTreeData'>;
  files: Pick<vscode.FileSystemProvider, 'readFile' | 'stat' | 'onDidChangeFile'>;
  tasks: vscode.TaskProvider;
  debug(message: string): void;
  stop(): Promise<unknown>;
}

// Those that only lenses and views use are not in the manifest.
const INTERNAL_COMMANDS = [
  'patchbench.benchmarkWorkloads',
  'patchbench.benchmarkFunction',
  'patchbench.openDiff',
];
const PRELOAD_DELAY_MS = 3000;

export function registerEntryPoints(context: vscode.ExtensionContext, load: () => App): void {
  const [lensesChanged, runsChanged] = [new vscode.EventEmitter<void>(), new vscode.EventEmitter<void>()];
  const filesChanged = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  let loaded: App | undefined;
  function app(): App {
    if (loaded) return loaded;
    loaded = load();
    loaded.lenses.onDidChangeCodeLenses(() => lensesChanged.fire());
    loaded.runs.onDidChangeTreeData(() => runsChanged.fire());
    loaded.files.onDidChangeFile((changes) => filesChanged.fire(changes));
    return loaded;
  }

  let preload: NodeJS.Timeout | undefined;
  function noticeCheckouts(): void {
    const hasCheckout = checkouts().length > 0;
    void vscode.commands.executeCommand('setContext', 'patchbench.hasCheckout', hasCheckout);
    // The status bar needs the app to see the runs of other processes, but that can wait until the window is up.
    if (hasCheckout) preload ??= setTimeout(app, PRELOAD_DELAY_MS);
  }

  const manifest = context.extension.packageJSON as { contributes: { commands: { command: string }[] } };
  const commandIds = [...manifest.contributes.commands.map(({ command }) => command), ...INTERNAL_COMMANDS];
  context.subscriptions.push(
    ...commandIds.map((id) =>
      vscode.commands.registerCommand(id, (...args: never[]) =>
        app().runCommand(id.replace('patchbench.', ''), args),
      ),
    ),
    vscode.languages.registerCodeLensProvider(
      [
        ...['c', 'sql'].map((language) => ({ language, scheme: 'file' })),
        { language: 'sql', scheme: 'untitled' },
        { pattern: '**/*.pgbench', scheme: 'file' },
      ],
      {
        onDidChangeCodeLenses: lensesChanged.event,
        async provideCodeLenses(document, token) {
          const start = performance.now();
          if (checkouts().length === 0) return [];
          const lenses = await app().lenses.provideCodeLenses(document, token);
          app().debug(`Lenses for ${document.uri.path} took ${Math.round(performance.now() - start)} ms`);
          return lenses;
        },
        resolveCodeLens: (lens, token) => app().lenses.resolveCodeLens(lens, token),
      },
    ),
    vscode.window.createTreeView<vscode.TreeItem>('patchbench.runs', {
      canSelectMany: true,
      treeDataProvider: {
        onDidChangeTreeData: runsChanged.event,
        getTreeItem: (item) => item,
        getChildren: (item) => app().runs.getChildren(item),
      },
    }),
    vscode.window.registerWebviewPanelSerializer(PANEL_TYPE, {
      deserializeWebviewPanel: (panel, state) => app().panel.deserializeWebviewPanel(panel, state),
    }),
    vscode.workspace.registerFileSystemProvider(
      SCHEME,
      readOnly(() => app().files, filesChanged.event),
      { isReadonly: true, isCaseSensitive: true },
    ),
    vscode.tasks.registerTaskProvider(TASK_TYPE, {
      provideTasks: (token) => app().tasks.provideTasks(token),
      resolveTask: (task, token) => app().tasks.resolveTask(task, token),
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(noticeCheckouts),
    new vscode.Disposable(() => clearTimeout(preload)),
  );
  noticeCheckouts();
}

function readOnly(
  files: () => App['files'],
  onDidChangeFile: App['files']['onDidChangeFile'],
): vscode.FileSystemProvider {
  function refuse(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }
  return {
    readFile: (uri) => files().readFile(uri),
    stat: (uri) => files().stat(uri),
    readDirectory: () => [],
    onDidChangeFile,
    watch: () => vscode.Disposable.from(),
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
}
