import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { noop } from 'es-toolkit';
import { unique } from '../model/collections';
import { control } from '../model/controls';
import { hasCode, InputError, RunError } from '../model/errors';
import { dataFolder, findHome } from '../system/paths';
import { makeStoreFolder } from './store-folder';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string | undefined>;
  cwd?: string;
}

export interface Git {
  /** Standard output, less its last newline. Throws if git fails. */
  text(args: string[], options?: GitOptions): Promise<string>;
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  attempt(args: string[], options?: GitOptions): Promise<{ ok: boolean; stdout: string; stderr: string }>;
}

/**
 * The user's repository, and a temporary one that can read its objects. All that we make goes into the
 * temporary one, which also keeps the user's git configuration from changing a tree or a diff.
 */
export interface Repository extends AsyncDisposable {
  root: string;
  /** For reading only. By their ids, it also finds the commits that we have fetched. */
  user: Git;
  store: Git;
  storeFolder: string;
  /** Makes a command in the user's repository write its objects to the store. */
  redirection: Record<string, string>;
  signal?: AbortSignal;
}

// A git hook or alias that starts us leaves these set, for a repository that may not be the one asked for.
const INHERITED = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

export async function findRepositoryRoot(folder: string): Promise<string> {
  const { ok, stdout, stderr } = await gitIn('.').attempt(['-C', folder, 'rev-parse', '--show-toplevel']);
  if (ok) return stdout;
  throw new InputError(
    `${folder} is not a git checkout that can be read (${stderr.trim().split('\n')[0]}). ` +
      `Run this in a PostgreSQL checkout, or name one with ${control('--repo')}.`,
  );
}

/** After an abort, no git command starts or goes on. */
export async function openRepository(folder: string, signal?: AbortSignal): Promise<Repository> {
  const root = await findRepositoryRoot(folder);
  const user = gitIn(root, {}, signal);
  const facts = await user.text(['rev-parse', '--show-object-format', '--git-path', 'objects']);
  const [objectFormat, ...place] = facts.split('\n');
  const objects = path.resolve(root, place.join('\n'));
  // The editor may have a home of its own, and its terminal then has that in the environment.
  const fetched = unique(
    [findHome(), findHome('')].map((home) => `${dataFolder(home, 'fetched')}/.git/objects`),
  ).filter((each) => existsSync(each));
  const alternates = asAlternates([objects, ...fetched]);
  const fetching = await lazyFetchingOf(user);
  const { folder: storeFolder, [Symbol.asyncDispose]: dispose } = await makeStoreFolder();
  const own = { GIT_DIR: storeFolder, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  await gitIn(storeFolder, own).text(['init', '--quiet', '--bare', '--template='], {
    env: { GIT_DEFAULT_HASH: objectFormat },
  });
  const store = gitIn(storeFolder, { ...alternates, ...own, ...fetching }, signal);
  return {
    root,
    user: fetched.length > 0 ? gitIn(root, asAlternates(fetched), signal) : user,
    store,
    storeFolder,
    signal,
    redirection: { ...alternates, GIT_OBJECT_DIRECTORY: path.join(storeFolder, 'objects') },
    [Symbol.asyncDispose]: dispose,
  };
}

function asAlternates(folders: string[]): Record<string, string> {
  const quoted = folders.map((folder) => `"${folder.replace(/["\\]/g, '\\$&')}"`);
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(path.delimiter) };
}

/** For a partial clone, the settings with which the store fetches what the clone lacks, as git there would. */
async function lazyFetchingOf(user: Git): Promise<Record<string, string>> {
  const names = String.raw`^(remote|url|http|credential|protocol)\.|^core\.(sshcommand|gitproxy)$`;
  const { stdout } = await user.attempt(['config', '--null', '--get-regexp', names]);
  if (!/\.promisor\ntrue/.test(stdout)) return {};
  const entries = [...stdout.matchAll(/([^\0\n]+)\n([^\0]*)/g)];
  const variables = entries.flatMap(([, key = '', value = ''], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(entries.length) };
}

/** The content of each object, by id or as TREE:PATH. Nothing for one that does not exist. */
export async function readObjects(repo: Repository, names: string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const output = await repo.store.bytes(['cat-file', '--batch=%(objectsize)'], { input: names.join('\n') });
  let at = 0;
  return names.map(() => {
    const start = output.indexOf('\n', at) + 1;
    // In place of a size, git says "NAME missing".
    const size = Number(output.toString('latin1', at, start));
    at = Number.isNaN(size) ? start : start + size + 1;
    return Number.isNaN(size) ? undefined : output.subarray(start, start + size);
  });
}

export function gitIn(cwd: string, env: GitOptions['env'] = {}, signal?: AbortSignal): Git {
  async function run(args: string[], options: GitOptions = {}): Promise<[boolean, Buffer, string]> {
    // A plan takes dozens of these, and execa would cost more than git does.
    const [failure, stdout, errors] = await new Promise<[Error | null, Buffer, Buffer]>((resolve) => {
      const all = {
        ...process.env,
        ...INHERITED,
        LC_ALL: 'C',
        GIT_OPTIONAL_LOCKS: '0',
        ...env,
        ...options.env,
      };
      const how = { cwd: options.cwd ?? cwd, env: all, maxBuffer: 1 << 30, signal };
      const { stdin } = execFile('git', args, { ...how, encoding: 'buffer' }, (...ended) => resolve(ended));
      stdin?.on('error', noop).end(options.input);
    });
    signal?.throwIfAborted();
    if (hasCode(failure, 'ENOENT')) {
      throw new RunError(`git is missing. ${control('"patchbench doctor"')} says how to install it.`);
    }
    const stderr = errors.toString();
    if (failure && stderr.includes('from promisor remote')) {
      throw new RunError(
        `This is a partial clone, and files that it lacks cannot be fetched (${stderr.split('\n')[0]}). Try again when its remote can be reached, or use a full clone.`,
      );
    }
    return [!failure, stdout, stderr];
  }
  const asText = (bytes: Buffer): string => bytes.toString().replace(/\n$/, '');
  const git: Git = {
    async attempt(args, options) {
      const [ok, stdout, stderr] = await run(args, options);
      return { ok, stdout: asText(stdout), stderr };
    },
    async bytes(args, options) {
      const [ok, stdout, stderr] = await run(args, options);
      if (!ok) throw new RunError(`git ${args.join(' ')} failed: ${stderr.trim()}`);
      return stdout;
    },
    text: async (args, options) => asText(await git.bytes(args, options)),
  };
  return git;
}
