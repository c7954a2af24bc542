import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { formatCommand } from '../../src/model/format';
import { expectNothingLeft, patchbenchIn, said } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders, writeFiles } from '../support/folders';
import { CLI, PATCH, POSTGRES } from '../support/places';

const makeFolder = temporaryFolders();

/** An sshd of our own on loopback. Gives the ssh command that logs in to it. */
async function startSshd() {
  const folder = makeFolder();
  for (const key of ['host', 'user']) {
    await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', `${folder}/${key}`]);
  }
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  probe.close();
  writeFiles(folder, {
    config: `ListenAddress 127.0.0.1:${port}\nHostKey ${folder}/host\nAuthorizedKeysFile ${folder}/user.pub\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nUsePAM yes\nPidFile none\n`,
    known: `[127.0.0.1]:${port} ${readFileSync(`${folder}/host.pub`, 'utf8')}`,
  });
  mkdirSync('/run/sshd', { recursive: true });
  const sshd = execa('/usr/sbin/sshd', ['-D', '-e', '-f', `${folder}/config`], { reject: false });
  onTestFinished(() => void sshd.kill());
  await said(sshd, /listening/);
  return `ssh -F none -p ${port} -i ${folder}/user -o UserKnownHostsFile=${folder}/known -o BatchMode=yes 127.0.0.1`;
}

test('two shards, fanned out with GNU parallel over ssh and merged, give the comparisons of one run', async () => {
  const [cli, remote, folder] = [patchbenchIn(makeFolder()), patchbenchIn(makeFolder()), makeFolder()];
  const options = [PATCH, ...QUICK, '--direct-io', '--set', 'io_combine_limit=4,8,16', '--reps', '2'];
  writeFiles(folder, {
    'job.recipe.json': (await cli.start(['run', ...options, '--dry-run', '--format', 'recipe'])).stdout,
  });

  const patchbench = formatCommand([
    'env',
    `PATCHBENCH_HOME=${remote.home}`,
    `CCACHE_DIR=${remote.env.CCACHE_DIR}`,
    `PATH=${process.env.PATH}`,
    process.execPath,
    CLI,
  ]);
  const job = `${patchbench} run --repo ${POSTGRES} --recipe ${folder}/job.recipe.json --shard {}/2 --format json`;
  await execa(
    'parallel',
    [
      '--will-cite',
      '--sshlogin',
      `2/${await startSshd()}`,
      '--results',
      'shard-{}.out',
      job,
      ':::',
      '1',
      '2',
    ],
    { cwd: folder, env: { HOME: folder } },
  );

  const merged = await cli.json(['merge', `${folder}/shard-1.out`, `${folder}/shard-2.out`]);
  const whole = await cli.json(['run', ...options]);
  const untimed = ({ comparisons }) =>
    comparisons
      .map(({ caseId, settings, side, pairs, confidence, base, patch }) => [
        caseId,
        settings,
        side,
        pairs,
        confidence,
        base.reads,
        patch.reads,
      ])
      .sort();
  expect(untimed(merged)).toEqual(untimed(whole));
  expect(merged.status).toBe('complete');
  expect(merged.facts.filter(({ type }) => type === 'machine')).toHaveLength(2);
  await expectNothingLeft();
});
