import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import type { Command } from '@commander-js/extra-typings';
import { PKEXEC, spawnAsRoot, type RootProcess } from '../disk/helper-session';
import { InputError } from '../model/errors';
import { formatDuration } from '../model/format';
import { DEFAULT_CACHE_GB, type Services } from '../run/services';
import { isRoot } from '../system/account';
import { findHome } from '../system/paths';
import { runCommand } from '../system/processes';
import { isOnPath } from '../system/tools';
import { EXIT } from './contract';
import { say, showStatus } from './progress';

/** For the whole process, which serves one invocation. */
let sandbox: Services['sandbox'] = 'required';

/** The flag is no option of a run, because those are stored in runs and recipes, which anyone may write. */
export function addSandboxFlag(program: Command): void {
  const [fresh, stored] = [
    ['run', 'plans', 'bisect', 'suggest', 'sweep'],
    ['resume', 'psql'],
  ];
  for (const command of program.commands.filter((each) => [...fresh, ...stored].includes(each.name()))) {
    command
      .optionsGroup('Options:')
      .option(
        '--no-sandbox',
        'give the patch and the workload your own files and network; only if you trust both',
      )
      .hook('preAction', (called) => {
        sandbox = !called.opts().sandbox ? 'off' : fresh.includes(command.name()) ? 'preferred' : 'required';
      });
  }
}

/** From here on, a signal stops the work in good order. A second one does not wait for that. */
export function terminalServices(passesOver?: (signal: string) => boolean): Services {
  const controller = new AbortController();
  let firstAt = 0;
  // Node forgets that nohup had the signal ignored. Asked now, since a terminal that has hung up is none.
  const isOnTerminal = isatty(1) || isatty(2);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      if (passesOver?.(name) || (name === 'SIGHUP' && !isOnTerminal)) return;
      // npm and sudo pass on the signal that we also got ourselves.
      if (controller.signal.aborted && Date.now() - firstAt > 1000) process.exit(EXIT.interrupted);
      firstAt ||= Date.now();
      controller.abort();
    });
  }
  const { signal } = controller;
  return {
    home: findHome(),
    cacheCapBytes: cacheCapGb() * 2 ** 30,
    signal,
    sandbox,
    emit(event) {
      if (event.type === 'notice' || event.type === 'plan') say(event.message);
      if (event.type !== 'progress') return;
      const line =
        event.message +
        (event.remainingSeconds ? ` (about ${formatDuration(event.remainingSeconds)} left)` : '');
      if (event.activity === 'wait') say(line);
      else showStatus(line, true);
    },
    runStep(step) {
      let saidAt = Date.now();
      const onOutput = (text: string): void => {
        const count = text.match(/^\[\d+\/\d+\]/gm)?.at(-1);
        const isDue = Date.now() - saidAt > 30_000;
        if (count) showStatus(`${step.title} ${count}`, isDue);
        if (count && isDue) saidAt = Date.now();
      };
      return runCommand(step, { signal, onOutput });
    },
    launchAsRoot({ argv, explanation, installs }) {
      // Root is not asked for anything, and needs telling only when something is installed.
      if (!isRoot() || installs) say(explanation);
      return elevate(argv);
    },
  };
}

function cacheCapGb(): number {
  const text = process.env.PATCHBENCH_CACHE_GB;
  if (!text) return DEFAULT_CACHE_GB;
  if (Number(text) >= 0) return Number(text);
  throw new InputError(`PATCHBENCH_CACHE_GB is "${text}". Set it to a number of gigabytes, or unset it.`);
}

/** Through sudo, or polkit where there is no sudo. Either asks on our terminal, if we have one. */
async function elevate(argv: string[]): Promise<RootProcess> {
  if (isRoot() || (await isOnPath('sudo')) || !(await isOnPath('pkexec'))) {
    const unattended = process.env.SUDO_ASKPASS ? '--askpass' : '--non-interactive';
    return spawnAsRoot(['sudo', ...(hasTerminal() ? [] : [unattended]), '--'], argv);
  }
  if (!hasTerminal()) return spawnAsRoot(PKEXEC, argv);
  const stopAgent = await startPolkitAgent();
  const root = spawnAsRoot(PKEXEC, argv);
  return { ...root, ended: root.ended.finally(stopAgent) };
}

/** pkexec has a prompt of its own, but in several versions of polkit that refuses the right password. */
async function startPolkitAgent(): Promise<() => void> {
  const agent = spawn(
    'setpriv',
    ['--pdeathsig=TERM', '--', 'pkttyagent', `--process=${process.pid}`, '--notify-fd=3'],
    { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] },
  ).on('error', () => undefined);
  // It closes the pipe once it is registered. If it fails, pkexec says that there is no agent.
  await text(agent.stdio[3] as Readable);
  return () => void agent.kill();
}

function hasTerminal(): boolean {
  try {
    closeSync(openSync('/dev/tty', 'r'));
    return true;
  } catch {
    return false;
  }
}
