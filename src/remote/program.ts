/** Puts this very Patchbench on a host, in a folder of its cache. It installs nothing. */
import { machine, type } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { RunError } from '../model/errors';
import { formatCommand } from '../model/format';
import { hashFiles, hashOf, survey } from '../system/files';
import { packageFile } from '../system/paths';
import { ssh, type SshOptions } from './ssh';

const PROGRAMS = '"${XDG_CACHE_HOME:-$HOME/.cache}/patchbench/programs"';
const IS_NEW_ENOUGH = `-e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 100 + +b < 2018))'`;
/** A login script may print too. */
const MARK = 'patchbench has ';

/** Runs Patchbench there. */
export type Program = (args: string[], options: SshOptions) => Promise<string>;

export async function ensureProgram(
  host: string,
  signal: AbortSignal,
  say: (message: string) => void,
): Promise<Program> {
  const files = packagedFiles();
  const folder = `${PROGRAMS}/${hashOf(files, await hashFiles(files.map((file) => packageFile(file))))}`;
  const nodeFolder = `${PROGRAMS}/node-${process.version}`;
  const ourNode = `${nodeFolder}/${formatCommand([path.basename(process.execPath)])}`;
  const checks = {
    program: `test -d ${folder}`,
    node: `node ${IS_NEW_ENOUGH}`,
    ours: `${ourNode} ${IS_NEW_ENOUGH}`,
    likeness: `test "$(uname -sm)" = '${type()} ${machine()}'`,
  };
  async function look(): Promise<(what: keyof typeof checks) => boolean> {
    const script = Object.entries(checks).map(
      ([name, check]) => `if ${check} 2>/dev/null; then echo ${MARK}${name}; fi`,
    );
    const answer = await ssh(host, script.join('; '), { signal });
    return (what) => answer.includes(MARK + what);
  }
  let has = await look();
  if (!has('program')) {
    say(`Sending Patchbench to ${host}`);
    await sendFiles(host, packageFile(), files, folder, signal);
  }
  // In the editor on a desktop, our program is the editor's own.
  if (!has('node') && !has('ours') && has('likeness') && !process.versions.electron) {
    say(`Sending Node.js to ${host}, which has none that will do`);
    await sendFiles(
      host,
      path.dirname(process.execPath),
      [path.basename(process.execPath)],
      nodeFolder,
      signal,
    );
    has = await look();
  }
  if (!has('node') && !has('ours')) {
    throw new RunError(
      `${host} has no Node.js 20.18 or later on the PATH that ssh gives a command, and this machine's does not run there. Install it.`,
    );
  }
  const start = `exec ${has('node') ? 'node' : ourNode} ${folder}/dist/cli.js`;
  return (args, options) => ssh(host, `${start} ${formatCommand(args)}`, options);
}

/** What the command line needs, also where we run from a checkout. */
function packagedFiles(): string[] {
  const within = (folder: string): string[] =>
    [...survey(packageFile(), folder)].flatMap(([name, status]) => (status.isFile() ? name : []));
  return [
    'package.json',
    ...within('dist').filter((name) => /\/(cli\.js|page\.\w+|THIRD-PARTY\.txt)$|\.wasm$/.test(name)),
    ...within('src').filter((name) => !name.endsWith('.ts')),
  ];
}

/** The folder appears whole or not at all. */
async function sendFiles(
  host: string,
  from: string,
  files: string[],
  folder: string,
  signal: AbortSignal,
): Promise<void> {
  const tar = execa('tar', ['-czf', '-', '-C', from, '--', ...files], { buffer: false, reject: false });
  const script = [
    'set -e',
    `mkdir -p ${PROGRAMS}`,
    `new=$(mktemp -d ${folder}.XXXXXX)`,
    `trap 'rm -rf "$new"' EXIT`,
    'tar -xzf - --no-same-owner -C "$new"',
    'chmod -R a+rX "$new"',
    `test -d ${folder} || mv "$new" ${folder}`,
  ];
  await ssh(host, script.join('; '), { signal, input: tar.stdout }).finally(() => tar.kill());
}
