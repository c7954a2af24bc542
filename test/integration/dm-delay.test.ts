/** On Debian's generic kernel under qemu, because many machines' own has no device-mapper. */
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { installedHelper } from '../../src/disk/helper-session';
import { compileOwn } from '../../src/system/own-c';
import { findHome } from '../../src/system/paths';
import { temporaryFolders } from '../support/folders';
import { CLI, DEV_CACHE } from '../support/places';

const makeFolder = temporaryFolders();
const KERNEL = path.join(DEV_CACHE, 'kernel');
const MODULES = ['virtio_pci', '9pnet_virtio', '9p', 'crc32c_generic', 'ext4', 'loop', 'dm-delay'];

async function inGuest(job) {
  const [version] = readdirSync(`${KERNEL}/lib/modules`);
  const { stdout: listing } = await execa('modprobe', [
    '-d',
    KERNEL,
    '-S',
    version,
    '--show-depends',
    '--all',
    ...MODULES,
  ]);
  // The guest's CPU lacks the instructions that the accelerated checksum module wants.
  const modules = [...new Set(listing.match(/(?<=^insmod )\S+/gm))].filter((file) => !file.includes('intel'));
  const root = makeFolder({ job, modules: modules.map((file) => `/${path.basename(file)}\n`).join('') });
  mkdirSync(`${root}/bin`);
  mkdirSync('/usr/local/libexec', { recursive: true });
  for (const file of modules) copyFileSync(file, `${root}/${path.basename(file)}`);
  copyFileSync('/bin/busybox', `${root}/bin/busybox`);
  copyFileSync(path.join(import.meta.dirname, 'guest-init.sh'), `${root}/init`);
  const initrd = `${makeFolder()}/initrd`;
  writeFileSync(
    initrd,
    (await execa('sh', ['-c', 'chmod +x init; find . | cpio -o -H newc'], { cwd: root, encoding: 'buffer' }))
      .stdout,
  );

  const machine = [
    '-accel',
    'tcg',
    '-m',
    '2048',
    '-nic',
    'none',
    '-nographic',
    '-no-reboot',
    '-virtfs',
    'local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap',
  ];
  const boot = [
    '-kernel',
    `${KERNEL}/boot/vmlinuz-${version}`,
    '-initrd',
    initrd,
    '-append',
    'console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests',
  ];
  return (
    await execa('qemu-system-x86_64', [...machine, ...boot], { input: '', timeout: 280_000 })
  ).stdout.replaceAll('\r', '');
}

test('dm-delay is created, changed while mounted, measured and taken down', async () => {
  // The guest would take many times as long to compile it.
  const home = makeFolder();
  await compileOwn(findHome(home), 'src/disk/disk-probe.c', 'program');
  const screen = await inGuest(`
      export PATCHBENCH_HOME=/run/home; cp -r '${home}' $PATCHBENCH_HOME
      echo "auto: $('${process.execPath}' '${CLI}' disk probe --read-delay 100 --gigabytes 1 2>&1 | tail -n 2 | tr '\\n' ' ')"
      coproc helper { '${await installedHelper()}' session; }
      ask() { echo "$1" >&"\${helper[1]}"; read -r answer <&"\${helper[0]}"; }
      read -r answer <&"\${helper[0]}"
      ask 'create dm-delay 256'; file=\${answer#ok }/file
      dd if=/dev/zero of="$file" bs=8k count=10 conv=fsync status=none
      seconds() { dd "$@" bs=8k count=10 2>&1 | sed -n 's/.*copied, \\([0-9.]*\\) s.*/\\1/p'; }
      for delays in '100000 0' '0 100000'; do
        ask "delay $delays"
        echo "delays $delays: $(seconds if="$file" of=/dev/null iflag=direct) $(seconds if=/dev/zero of="$file" oflag=direct conv=notrunc)"
      done
      ask 'delay 500 0'; echo "fraction: $answer"
      pid=$helper_PID; exec {helper[1]}>&-; wait $pid
      echo "left: $(dmsetup ls) $(losetup -a | wc -l) $(grep -c patchbench /proc/mounts) $(ls /var/lib/patchbench | wc -l)"`);
  const seconds = (delays) =>
    new RegExp(`delays ${delays}: (.*)`).exec(screen)?.[1].split(' ').map(Number) ?? [];

  expect(screen).toMatch(
    /auto: The disk is dm-delay, which delivers the delays asked for. dm-delay: a read takes 1\d\d ms/,
  );
  const [[slowRead, quickWrite], [quickRead, slowWrite]] = [seconds('100000 0'), seconds('0 100000')];
  expect(Math.min(slowRead, slowWrite), screen).toBeGreaterThan(0.95);
  expect(Math.max(quickRead, quickWrite), screen).toBeLessThan(0.8);
  expect(screen).toContain('fraction: error dm-delay takes whole milliseconds only');
  expect(screen).toContain('left: No devices found 0 0 0');
});
