#!/bin/busybox sh
# shellcheck shell=dash
# The first process of the qemu guest. It runs /job inside the host's root, which it sees read-only.

/bin/busybox --install -s /bin
mkdir /host
while read -r module; do
	insmod "$module"
done </modules
mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
mount -t proc proc /host/proc
mount -t sysfs sysfs /host/sys
mount -t devtmpfs dev /host/dev
for folder in run var/lib usr/local/libexec; do
	mount -t tmpfs -o mode=755 tmpfs "/host/$folder"
done
ln -s /proc/self/fd /host/dev/fd
cp /job /host/run/job
chroot /host /usr/bin/env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/run TMPDIR=/run /bin/bash /run/job
poweroff -f
