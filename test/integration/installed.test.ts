/** Patchbench as a user has it: installed from a package, and run without root, through real sudo and polkit. */
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { execa, execaSync } from 'execa';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { installedHelper } from '../../src/disk/helper-session';
import { createAccount } from '../support/accounts';
import { expectNothingLeft, patchbenchIn } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { commit, git } from '../support/git';
import { DEV_CACHE, PATCH, ROOT } from '../support/places';
import { startPolkit } from '../support/polkit';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const prefix = makeFolder();
const program = `${prefix}/bin/patchbench`;
const RUN = `${program} run ${prefix}/lib/node_modules/patchbench/examples/pgstattuple_index.patch --size 20000 --direct-io --reps 1 --no-reach`;
const PROMPT = /password for|Password: /;
const helper = await installedHelper();
let user, fromGit;

const [origin, gitPrefix] = [makeFolder(), makeFolder()];

const NPM_CACHE = path.join(DEV_CACHE, 'npm');
const npmSetting = (name) => [`npm_config_${name}`, execaSync('npm', ['config', 'get', name]).stdout];
const npmEnv = {
  ...Object.fromEntries(
    ['registry', 'cafile', 'proxy', 'https-proxy'].map(npmSetting).filter(([, value]) => value !== 'null'),
  ),
  npm_config_cache: NPM_CACHE,
};

/** As the user, with this machine's way to its registry. */
function install(into, what) {
  const args = ['install', '--global', '--prefix', into, '--prefer-offline', '--no-audit', '--no-fund', what];
  return user.run('npm', args, { env: npmEnv, reject: true });
}

function commitCopy() {
  const copy =
    'git -c safe.directory="*" ls-files -co --exclude-standard -z | tar c --null --ignore-failed-read -T - | tar x --no-same-owner -C "$0"';
  execaSync('sh', ['-c', copy, origin], { cwd: ROOT });
  git(origin, 'init', '--quiet');
  commit(origin, 'All', {});
}

beforeAll(async () => {
  user = createAccount(makeFolder());
  commitCopy();
  mkdirSync(NPM_CACHE, { recursive: true });
  execaSync('chown', ['-R', `${user.name}:`, origin, prefix, gitPrefix, NPM_CACHE]);
  const { facts } = await cli.json(['run', PATCH, ...QUICK, '--reps', '1']);
  user.furnish(facts.filter(({ type }) => type === 'build').map(({ build }) => build.key));
  // It takes a minute, which the other tests fill.
  fromGit = install(gitPrefix, `git+file://${origin}`);
  fromGit.catch(() => undefined);
  const { stdout } = await execa(
    'npm',
    ['pack', '--ignore-scripts', '--silent', '--pack-destination', prefix],
    { cwd: ROOT },
  );
  await install(prefix, path.join(prefix, stdout.split('\n').at(-1)));
});
afterAll(async () => {
  user?.remove();
  await Promise.allSettled([fromGit]);
});
afterEach(expectNothingLeft);

/** Runs a command in a terminal, and types `keys` at each prompt. */
async function inTerminal(command, keys, run = user.run) {
  const child = run('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
    cwd: user.repo,
  });
  // polkit discards what is typed before it has turned the echo off, which it does after the prompt.
  child.stdout.on('data', (chunk) => PROMPT.test(chunk) && setTimeout(() => child.stdin.write(keys), 300));
  const { exitCode, stdout } = await child;
  return { exitCode, screen: stdout, prompts: stdout.split(PROMPT).length - 1 };
}

test('a user without sudo can measure on the local disk, and is never given it unasked', async () => {
  const refused = await user.run('sh', ['-c', RUN], { cwd: user.repo });
  expect([refused.exitCode, refused.stdout]).toEqual([1, '']);
  expect(refused.stderr).toMatch(
    /patchbench: The disk helper needs root.*sudo: a password is required\n.*--disk local/,
  );
  const local = await user.run('sh', ['-c', `${RUN} --disk local`], { cwd: user.repo });
  expect([local.exitCode, local.stdout], local.stderr).toEqual([0, expect.stringMatching(/local\s+disk/)]);
});

test('a wrong password ends in one message', async () => {
  user.allow(`${user.name} ALL=(root) ALL`);
  const { exitCode, screen, prompts } = await inTerminal(RUN, 'wrong\n');
  expect([exitCode, prompts]).toEqual([1, 1]);
  expect(screen.split('patchbench: ').slice(1)).toEqual([
    expect.stringMatching(/^The disk helper needs root.*incorrect password/),
  ]);
});

test('the first run shows what root will run, installs the helper and measures, for one password', async () => {
  expect((await cli.start(['disk', 'uninstall'])).exitCode).toBe(0);
  expect(existsSync('/usr/local/libexec/patchbench')).toBe(false);
  user.allow(`${user.name} ALL=(root) ALL`);
  const { exitCode, screen, prompts } = await inTerminal(RUN, `${user.password}\n`);
  expect([exitCode, prompts], screen).toEqual([0, 1]);
  expect(screen).toMatch(/installs a root-owned copy[^]*sha256sum[^]*password for[^]*simulated latency/);
  const installed = readdirSync(path.dirname(helper)).map((name) => [
    name,
    statSync(path.join(path.dirname(helper), name)),
  ]);
  expect(installed.map(([name, { uid, mode }]) => [name, uid, mode & 0o7022])).toEqual([
    ['delay-server', 0, 0],
    ['delay-server.c', 0, 0],
    ['patchbench-helper', 0, 0],
  ]);
});

describe('on a machine without sudo', () => {
  let polkit, command;
  beforeAll(async () => {
    polkit = await startPolkit(user);
    const bin = makeFolder();
    for (const name of readdirSync('/usr/bin')) {
      if (name !== 'sudo') symlinkSync(`/usr/bin/${name}`, `${bin}/${name}`);
    }
    command = `PATH=${bin} ${process.execPath} ${RUN}`;
  });
  afterAll(() => polkit?.stop());

  test('a refusal by polkit ends in one message', async () => {
    const { exitCode, screen, prompts } = await inTerminal(command, 'wrong\n', polkit.run);
    expect([exitCode, prompts], screen).toEqual([1, 1]);
    expect(screen).toMatch(/patchbench: The disk helper needs root.*Not authorized/);
  });

  test("Ctrl+C at polkit's prompt ends the run, and gives the terminal back", async () => {
    const { screen } = await inTerminal(`trap : INT; ${command}; stty -a`, '\x03', polkit.run);
    expect(screen).toMatch(/Interrupted, with 0 samples[^]* echo /);
  });

  test('polkit asks once, to install the helper and measure', async () => {
    await cli.start(['disk', 'uninstall']);
    const { exitCode, screen, prompts } = await inTerminal(command, `${user.password}\n`, polkit.run);
    expect([exitCode, prompts], screen).toEqual([0, 1]);
    expect(screen).toMatch(/installs a root-owned copy[^]*AUTHENTICATING[^]*simulated latency/);
  });
});

describe('the helper, through a sudo rule of its own', () => {
  beforeAll(async () => {
    await cli.start(['disk', 'probe']);
    user.allow(
      `Defaults:${user.name} env_keep += "BASH_ENV CC PKG_CONFIG_PATH MKE2FS_CONFIG", !secure_path\n${user.name} ALL=(root) NOPASSWD: ${helper}`,
    );
  });
  const session = async (lines, options = {}) =>
    (
      await user.run('/usr/bin/sudo', ['-n', helper, 'session'], {
        input: `${lines.join('\n')}\n`,
        ...options,
      })
    ).stdout
      .split('\n')
      .slice(1);

  test('refuses bad verbs, names and numbers', async () => {
    const marker = `${makeFolder()}/marker`;
    const bad = [
      'delay 1 1',
      'create',
      'create ext4 256',
      'create ../fuse 256',
      'create fuse 255',
      'create fuse -1',
      'create fuse 0400',
      'create fuse 99999999',
      'create fuse 256 /mnt',
      `create fuse x[$(touch ${marker})]`,
      `destroy; touch ${marker}`,
      '',
    ];
    expect(await session(bad)).toEqual(bad.map(() => 'error not a valid command now '));
    const later = ['delay 1000001 0', 'delay 1.5 0', 'delay 1', 'readahead 65537', 'create fuse 256'];
    later.push(...['', ' -1', ' 1.5', ' /mnt', ' 1 1'].map((last) => `profile${' 1'.repeat(12)}${last}`));
    expect((await session(['create fuse 256', ...later])).map((line) => line.split(' ')[0])).toEqual([
      'ok',
      ...later.map(() => 'error'),
    ]);
    for (const args of [[], ['create'], ['session', '/mnt']]) {
      expect((await user.run('sudo', ['-n', helper, ...args])).stderr).toContain('usage:');
    }
    expect(existsSync(marker)).toBe(false);
  });

  test("ignores the caller's environment", async () => {
    const folder = makeFolder();
    const script = `#!/bin/sh\ntouch ${folder}/marker\n`;
    for (const name of ['env.sh', 'mount', 'stat']) {
      writeFileSync(`${folder}/${name}`, script, { mode: 0o755 });
    }
    const env = {
      PATH: folder,
      BASH_ENV: `${folder}/env.sh`,
      MKE2FS_CONFIG: `${folder}/env.sh`,
      SUDO_UID: '0',
      PKEXEC_UID: '0',
    };
    expect(await session(['create fuse 256'], { env })).toEqual([`ok /var/lib/patchbench/${user.uid}/mnt`]);
    expect(existsSync(`${folder}/marker`)).toBe(false);
  });

  test('does not run from a copy that is not the installed one', async () => {
    const { exitCode, stderr } = await execa(
      `${prefix}/lib/node_modules/patchbench/src/disk/helper/patchbench-helper`,
      ['session'],
      { reject: false, input: '' },
    );
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('not the copy installed')]);
  });

  test("mounts nosuid and nodev, follows no link, and leaves someone else's loop device and mount alone", async () => {
    const theirs = makeFolder({ 'mnt/.keep': '' });
    execaSync(
      'sh',
      [
        '-c',
        'truncate -s 16M image && mkfs.ext4 -q image && mount -o loop image mnt && echo theirs >mnt/file',
      ],
      { cwd: theirs },
    );
    try {
      const child = user.run('sudo', ['-n', helper, 'session']);
      const answers = child[Symbol.asyncIterator]();
      child.stdin.write('create fuse 256\n');
      await answers.next();
      const mountPoint = (await answers.next()).value.slice(3);
      expect(readFileSync('/proc/mounts', 'utf8')).toMatch(
        new RegExp(`${mountPoint} ext4 rw,nosuid,nodev,noexec`),
      );
      symlinkSync(`${theirs}/mnt`, `${mountPoint}/link`);
      for (const attempt of ['cat ../private/image', 'ln -s / ../private/link', 'mv ../mnt ../moved']) {
        expect((await user.run('sh', ['-c', attempt], { cwd: mountPoint })).stderr).toContain(
          'Permission denied',
        );
      }
      child.stdin.end();
      await child;
      expect((await user.run('sudo', ['-n', helper, 'clean'])).stdout).toBe('ok cleaned');
      expect(readFileSync(`${theirs}/mnt/file`, 'utf8')).toBe('theirs\n');
      expect(execaSync('losetup', ['--associated', `${theirs}/image`]).stdout).toContain('/dev/loop');
    } finally {
      execaSync('umount', [`${theirs}/mnt`]);
    }
  });

  test('cannot be reached from a server without a sandbox, although sudo asks for no password', async () => {
    const file = `${makeFolder({ 'job.sql': `-- @measure\nCOPY (SELECT) TO PROGRAM 'sudo -n ${helper} clean 2>&1 | grep -q "no new privileges"';` })}/job.sql`;
    const command = `${program} run --noise --reps 1 --disk local --no-sandbox --workload ${file}`;
    const { exitCode, stderr } = await user.run('sh', ['-c', command], { cwd: user.repo });
    expect(exitCode, stderr).toBe(0);
  });
});

describe("doctor allows perf only where a normal user's profile is recorded", () => {
  async function diagnoseAndProfile(prelude) {
    const job = `${makeFolder({ 'job.sql': '-- @measure\nSELECT count(*) FROM (SELECT generate_series(1, 3000000)) AS numbers;' })}/job.sql`;
    const asUser = (command) => user.run('sh', ['-c', `${prelude}; ${command}`], { cwd: user.repo });
    const { checks } = JSON.parse((await asUser(`${program} doctor --format json`)).stdout);
    const { exitCode, stdout, stderr } = await asUser(
      `${RUN} --disk local --workload ${job} --profile --format json`,
    );
    const { facts = [], notes = [] } = JSON.parse(stdout || '{}');
    const recorded = facts.filter(
      ({ type, stacks }) => type === 'profile' && /ExecScan|ExecAgg/.test(Object.keys(stacks).join()),
    ).length;
    const { state, detail } = checks.find(({ name }) => name === 'perf events');
    expect(exitCode === 0, stderr).toBe(state === 'ok');
    return { state, detail, recorded, notes, stderr };
  }

  test('with little locked memory', async () => {
    const { state, recorded, notes, stderr } = await diagnoseAndProfile('ulimit -l 64');
    expect(recorded, stderr).toBe(state === 'ok' ? 2 : 0);
    const hidesKernel = Number(readFileSync('/proc/sys/kernel/perf_event_paranoid', 'utf8')) > 1;
    expect(notes.join().includes('leave out system time')).toBe(state === 'ok' && hidesKernel);
  });

  test('where perf may count but not record', async () => {
    const bin = makeFolder({
      perf: '#!/bin/sh\n[ "$1" != record ] || { echo Permission denied; exit 1; }\n',
    });
    execaSync('chmod', ['-R', 'a+rx', bin]);
    const { state, detail, recorded, stderr } = await diagnoseAndProfile(`PATH=${bin}:$PATH`);
    expect([state, recorded]).toEqual(['limited', 0]);
    expect(detail).toContain('sudo sysctl kernel.perf_event_paranoid=1');
    expect(stderr).toContain(detail);
  });
});

test('the tarball brings no other package', () => {
  expect(existsSync(`${prefix}/lib/node_modules/patchbench/node_modules`)).toBe(false);
});

test('installed from a git URL, it does the job', async () => {
  await fromGit;
  const { stdout, stderr } = await user.run('sh', ['-c', `${RUN.replace(prefix, gitPrefix)} --disk local`], {
    cwd: user.repo,
  });
  expect(stdout, stderr).toContain('pgstattuple_index_20000');
});
