#!/usr/bin/env bash
# Installs what is missing. usage: setup.sh npm|lint|run|test...
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages() {
	local name missing=()
	if ! command -v apt-get >/dev/null; then
		echo "There is no apt-get here. See that you have the equivalents of: $*" >&2
		return
	fi
	for name; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
	done
	((${#missing[@]})) || return 0
	as_root sh -c "apt-get update -qq; DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends ${missing[*]}" >&2
}

install_npm_packages() {
	[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --ignore-scripts >&2
}

# From the Debian mirror that the machine already uses, through a private list that leaves its own alone.
# usage: download_from_debian VERSION SUITE...
download_from_debian() {
	local version=$1 package=postgresql-${1%.*} mirror suite
	command -v apt-get >/dev/null || return
	mirror=$(apt-get update --print-uris | sed -n "s,^'\([^']*/debian\)/dists/.*,\1,p" | sed -n 1p)
	[[ -n $mirror ]] || return
	mkdir -p lists/partial cache/archives/partial
	local apt=(apt-get -qq -o "Dir::Etc::sourcelist=$PWD/list" -o Dir::Etc::sourceparts=- -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
	for suite in "${@:2}"; do
		# The tarball's checksum is what we trust, so a keyring too old for this suite does not matter.
		echo "deb-src [trusted=yes] $mirror $suite main" >list
		"${apt[@]}" update && "${apt[@]}" source --download-only "$package" &&
			mv "${package}_$version.orig.tar.bz2" postgresql.tar.bz2 && return
	done
	return 1
}

# usage: fetch_postgres VERSION SHA256 SUITE...
fetch_postgres() (
	local version=$1 sha256=$2 folder=$PATCHBENCH_DEV_CACHE/postgresql-$1
	[[ -d $folder ]] && exit
	echo "Fetching the PostgreSQL $version source into $folder" >&2
	rm -rf "$folder.partial"
	mkdir -p "$folder.partial/tree"
	cd "$folder.partial"
	download_from_debian "$version" "${@:3}" >&2 ||
		curl -fLo postgresql.tar.bz2 "https://ftp.postgresql.org/pub/source/v$version/postgresql-$version.tar.bz2" ||
		die "The PostgreSQL source could be had neither from Debian nor from postgresql.org. Check the network."
	sha256sum --check --quiet <<<"$sha256  postgresql.tar.bz2" || die "The download has the wrong checksum, and was not used."
	tar xf postgresql.tar.bz2 -C tree --strip-components=1 --no-same-owner

	# All is fixed, so that the commit has the same id everywhere and recipes travel.
	export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_{AUTHOR,COMMITTER}_{NAME=Patchbench,EMAIL=,DATE='@1700000000 +0000'}
	git -C tree init --quiet --initial-branch=master
	git -C tree add --all --force
	git -C tree -c gc.autoDetach=false commit --quiet --message "PostgreSQL $version"
	mv tree "$folder"
	cd /
	rm -rf "$folder.partial"
)

# Debian's generic kernel has dm-delay. It is only unpacked, for qemu to boot.
fetch_kernel() (
	local folder=$PATCHBENCH_DEV_CACHE/kernel package
	[[ -d $folder ]] && exit
	rm -rf "$folder.partial"
	mkdir -p "$folder.partial"
	cd "$folder.partial"
	apt-get update -qq || true
	package=$(apt-cache depends linux-image-amd64 | sed -n 's/.*Depends: \(linux-image-.*\)/\1/p')
	apt-get -qq -o APT::Sandbox::User=root download "$package"
	dpkg -x ./*.deb .
	[[ -e lib ]] || ln -s usr/lib lib
	depmod -b . "${package#linux-image-}"
	rm ./*.deb
	mv "$folder.partial" "$folder"
)

install_code_server() {
	local folder=$PATCHBENCH_DEV_CACHE/code-server-$1 installer
	[[ -e $folder/installed ]] && return
	installer=$(type -P micromamba mamba conda | sed -n 1p) || true
	[[ -n $installer ]] || die "The editor tests get code-server from conda-forge. Install micromamba, mamba or conda."
	rm -rf "$folder"
	"$installer" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "code-server=$1" >&2
	touch "$folder/installed"
}

for part; do
	case $part in
	npm) install_npm_packages ;;
	lint) install_packages shellcheck ;;
	run)
		install_packages git build-essential meson ninja-build bison flex perl pkg-config bubblewrap ccache lld liburing-dev libfuse3-dev fuse3 e2fsprogs dmsetup bzip2 curl
		fetch_postgres 18.6 555610c24d53e4316da5b7d3fc25c279d96856d5e0e23ee308c328c5fa881d9f forky sid
		;;
	test)
		install_packages sudo pkexec dbus-daemon dbus-system-bus-common fio linux-perf valgrind hyperfine time chromium fonts-dejavu-core qemu-system-x86 busybox-static cpio kmod xz-utils openssh-server openssh-client parallel clang
		fetch_postgres 17.12 9cf136a703d8ee2f83465c43be4e9e8e7930c82b0bfba13be7e2537be769ac55 trixie
		fetch_kernel
		install_code_server 4.114.0
		install_code_server 4.99.4
		;;
	*) die "usage: setup.sh npm|lint|run|test..." ;;
	esac
done
