import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { execa, execaSync } from 'execa';
import { childrenOf } from '../../src/system/procfs';
import { createAccount } from './accounts';
import { said } from './cli';
import { writeFiles } from './folders';

/** An sshd of our own on loopback, and an account with an empty home for each name, which the ssh in `env` knows as a host. */
export async function startHosts(makeFolder, names) {
  const folder = makeFolder();
  for (const key of ['host', 'user']) {
    await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${folder}/${key}`]);
  }
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  probe.close();
  const hosts = Object.fromEntries(
    names.map((name) => {
      const home = makeFolder();
      const account = createAccount(home);
      execaSync('chown', [`${account.name}:`, home]);
      return [name, { ...account, home }];
    }),
  );
  const login = `HostName 127.0.0.1\nPort ${port}\nIdentityFile ${folder}/user\nUserKnownHostsFile ${folder}/known\nBatchMode yes\n`;
  writeFiles(folder, {
    sshd: `ListenAddress 127.0.0.1:${port}\nHostKey ${folder}/host\nAuthorizedKeysFile ${folder}/user.pub\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nUsePAM yes\nPidFile none\n`,
    known: `[127.0.0.1]:${port} ${readFileSync(`${folder}/host.pub`, 'utf8')}`,
    config: `${names.map((name) => `Host ${name}\nUser ${hosts[name].name}\n`).join('')}Host *\n${login}`,
    // ssh finds its configuration by the password file, and not by HOME.
    'bin/ssh': `#!/bin/sh\nexec /usr/bin/ssh -F ${folder}/config "$@"\n`,
  });
  chmodSync(`${folder}/bin/ssh`, 0o755);
  mkdirSync('/run/sshd', { recursive: true });
  const sshd = execa('/usr/sbin/sshd', ['-D', '-e', '-f', `${folder}/sshd`], { reject: false });
  await said(sshd, /listening/);
  return {
    ...hosts,
    env: { PATH: `${folder}/bin:${process.env.PATH}` },
    /** Copies folders into each host's cache, in place of the builds that its first run would make. */
    lend(copies) {
      for (const { home, name } of Object.values(hosts)) {
        for (const [source, target] of copies) {
          mkdirSync(`${home}/.cache/patchbench/${target}`, { recursive: true });
          execaSync('cp', ['-a', `${source}/.`, `${home}/.cache/patchbench/${target}`]);
        }
        execaSync('chown', ['-R', `${name}:`, home]);
      }
    },
    /** Gives how many there were. */
    cutConnections() {
      const sessions = childrenOf(sshd.pid).flatMap(childrenOf);
      for (const pid of sessions) process.kill(pid, 'SIGKILL');
      return sessions.length;
    },
    async stop() {
      sshd.kill();
      await sshd;
      for (const account of Object.values(hosts)) account.remove();
    },
  };
}
