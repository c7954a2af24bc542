import { execa } from 'execa';
import { said } from './cli';

// The mounts hide the machine's own bus and rules, and go when the namespace does.
const SERVE = `mkdir -p /run/dbus; mount -t tmpfs -o mode=755 none /run/dbus
mount -t tmpfs -o mode=755 none /etc/polkit-1/rules.d
echo "polkit.addAdminRule(function () { return ['unix-user:$0']; });" >/etc/polkit-1/rules.d/00-admin.rules
dbus-daemon --system --nofork --nopidfile --print-address | { read -r _; /usr/lib/polkit-1/polkitd >&2; }`;

/** A system bus and a polkitd of our own, which take `account` for an administrator. */
export async function startPolkit(account) {
  const server = execa('unshare', ['--mount', 'sh', '-ec', SERVE, account.name], {
    detached: true,
    reject: false,
  });
  await said(server, /Acquired the name/);
  return {
    /** Like `account.run`, where they can be reached. */
    run: (program, args, options = {}) =>
      account.run(
        '/usr/bin/nsenter',
        [
          `--target=${server.pid}`,
          '--mount',
          `--wd=${options.cwd}`,
          `--setuid=${account.uid}`,
          `--setgid=${account.gid}`,
          program,
          ...args,
        ],
        { ...options, uid: 0, gid: 0 },
      ),
    async stop() {
      process.kill(-server.pid, 'SIGTERM');
      await server;
    },
  };
}
