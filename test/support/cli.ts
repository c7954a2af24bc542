import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, vi } from 'vitest';
import { writeFiles } from './folders';
import { CCACHE_DIR, CLI, POSTGRES, SHARED_HOME } from './places';

/** The command line, with runs of its own in `folder` and the builds that all tests share. */
export function patchbenchIn(folder, { sharesCache = true } = {}) {
  if (sharesCache) {
    mkdirSync(path.join(SHARED_HOME, 'cache'), { recursive: true });
    symlinkSync(path.join(SHARED_HOME, 'cache'), path.join(folder, 'cache'));
  }
  const env = {
    PATCHBENCH_HOME: folder,
    CCACHE_DIR,
    WORKROOT: undefined,
    SIZES: undefined,
    REPS: undefined,
    // Node reads these at every start, and the command line has no use for them.
    NODE_EXTRA_CA_CERTS: undefined,
  };
  const start = (args, options = {}) =>
    execa(process.execPath, [CLI, ...args], {
      cwd: POSTGRES,
      reject: false,
      ...options,
      env: { ...env, ...options.env },
    });
  async function json(args, { exitCode = 0, ...options } = {}) {
    const result = await start([...args, '--format', 'json'], options);
    expect(result.exitCode, result.stderr).toBe(exitCode);
    return JSON.parse(result.stdout);
  }
  return { home: folder, env, start, json };
}

/** Resolves when a running command has written this to standard error. */
export function said(child, pattern) {
  let text = '';
  return new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => pattern.test((text += chunk)) && resolve(text));
    child.then(() => reject(new Error(`ended without saying ${pattern}:\n${text}`)));
  });
}

/** A patch against PostgreSQL, from [file, text, replacement] triples. Gives its path. */
export function writePatch(folder, name, edits) {
  const work = path.join(folder, `${name}.trees`);
  const changed = {};
  for (const [file, text, replacement] of edits) {
    const original = readFileSync(path.join(POSTGRES, file), 'utf8');
    const before = changed[file] ?? original;
    changed[file] = before.replace(text, replacement);
    expect(changed[file], `${file} has no ${text}`).not.toBe(before);
    writeFiles(work, { [`a/${file}`]: original, [`b/${file}`]: changed[file] });
  }
  writeFiles(folder, {
    [name]: `${execaSync('diff', ['-ru', 'a', 'b'], { cwd: work, reject: false }).stdout}\n`,
  });
  return path.join(folder, name);
}

/** An edit that puts C statements at the start of pgstatindex()'s scan. */
export function inPgstatindex(code) {
  return ['contrib/pgstattuple/pgstatindex.c', '\t/* -- init counters -- */\n', `\t${code}\n$&`];
}

/** It would see the other lane's block devices. */
const IS_LOCAL_LANE = process.env.PATCHBENCH_TEST_LANE === 'local';
const OURS = String.raw`/patchbench-[0-9a-f]{10}|^/usr/local/libexec/patchbench/|^/bin/bash -p /usr/local/libexec/patchbench/|^ninja -C build|^pkttyagent --process=`;

export function leftovers() {
  const lines = (command) =>
    execaSync('sh', ['-c', command], { reject: false }).stdout.split('\n').filter(Boolean);
  const disks = () => [
    ...lines('cat /proc/mounts /sys/block/loop*/loop/backing_file /sys/block/dm-*/dm/name').filter(
      (line) => /patchbench[/ -]/.test(line) && !line.includes('patchbench-dev'),
    ),
    ...lines('ls -d /var/lib/patchbench/*'),
  ];
  return [
    ...lines('ps -eo args').filter((line) => new RegExp(OURS).test(line)),
    ...lines('for p in $(pgrep -x postgres); do readlink /proc/$p/cwd; done').filter((line) =>
      line.includes('/patchbench-'),
    ),
    ...(IS_LOCAL_LANE ? [] : disks()),
  ];
}

/** After a kill, the server and the helper need a moment to notice. */
export function expectNothingLeft() {
  return vi.waitFor(() => expect(leftovers()).toEqual([]), { timeout: 20_000, interval: 200 });
}
