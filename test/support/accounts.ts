import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { execa, execaSync } from 'execa';
import { POSTGRES, SHARED_HOME } from './places';

/** An unprivileged account with a password, a checkout of its own and the builds that are already made. */
export function createAccount(home) {
  const name = `pbtest${randomBytes(3).toString('hex')}`;
  const password = randomBytes(12).toString('hex');
  const sudoers = `/etc/sudoers.d/${name}`;
  execaSync('useradd', ['--no-create-home', '--home-dir', home, '--shell', '/bin/sh', name]);
  execaSync('chpasswd', { input: `${name}:${password}\n` });
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execaSync('id', [flag, name]).stdout));
  const env = {
    HOME: home,
    USER: name,
    PATH: `${process.execPath.replace(/\/node$/, '')}:/usr/bin:/bin`,
    TERM: 'xterm',
  };
  return {
    name,
    uid,
    gid,
    password,
    repo: `${home}/postgresql`,
    /** `keys` are those of the cached builds that it will need. */
    furnish(keys) {
      execaSync('git', ['clone', '--quiet', '--no-hardlinks', POSTGRES, `${home}/postgresql`]);
      execaSync('mkdir', ['-p', `${home}/.cache/patchbench/builds`]);
      execaSync('cp', [
        '-a',
        ...keys.map((key) => `${SHARED_HOME}/cache/builds/${key}`),
        `${home}/.cache/patchbench/builds`,
      ]);
      execaSync('chown', ['-R', `${name}:`, home]);
    },
    allow: (rules) =>
      writeFileSync(sudoers, `Defaults:${name} timestamp_timeout=0, passwd_tries=1, !lecture\n${rules}\n`, {
        mode: 0o440,
      }),
    run: (program, args, options = {}) =>
      execa(program, args, {
        uid,
        gid,
        cwd: home,
        extendEnv: false,
        reject: false,
        detached: true,
        ...options,
        env: { ...env, ...options.env },
      }),
    remove() {
      rmSync(sudoers, { force: true });
      execaSync('userdel', ['--force', name], { reject: false });
    },
  };
}
