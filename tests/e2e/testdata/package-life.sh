#!/usr/bin/env bash
# Takes a package through its life on a throw-away copy of this machine: package-life.sh DEB
# It must be the first process of new mount, network and process namespaces.
set -euo pipefail
trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR
[[ $$ == 1 ]]

if (($#)); then
	mount -t tmpfs tmpfs "$PWD"
	cd "$PWD"
	mkdir -m 0755 upper work root
	mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay root
	mount -t proc proc root/proc
	mount --rbind /dev root/dev
	mount -t tmpfs tmpfs root/run
	mount -t tmpfs tmpfs root/tmp
	cp "$1" root/tmp/aptriever.deb
	cp "$0" root/tmp/life.sh
	ip link set lo up
	exec chroot root env HOME=/root bash /tmp/life.sh
fi

apt_files() { find /etc/apt -type f -exec sha256sum {} + | sort; }
before=$(apt_files)

dpkg --no-triggers --install /tmp/aptriever.deb
[[ $(aptriever --version) == "aptriever 1.0" ]]
[[ -L /etc/systemd/system/multi-user.target.wants/aptriever.service ]]
[[ -z $(systemd-analyze verify --man=no --recursive-errors=no aptriever.service 2>&1) ]]
systemd-analyze security --offline=true --threshold=24 aptriever.service >/dev/null
[[ -z $(aptriever man | man --warnings -l - 2>&1 >/dev/null) ]]

echo 'offline = true' >>/etc/aptriever/aptriever.toml
ip netns add client
ip link add lan type veth peer name lan netns client
ip address add 192.168.77.1/24 dev lan && ip link set lan up
ip -n client address add 192.168.77.2/24 dev lan && ip -n client link set lan up
setpriv --reuid aptriever --regid aptriever --clear-groups aptriever serve --quiet --listen :3143 &
wget -q --retry-connrefused --waitretry 1 --tries 60 -O /dev/null http://127.0.0.1:3143/-/status.json
[[ $(nsenter --net=/run/netns/client aptriever setup --dry-run) == *192.168.77.1:3143* ]]
mv /tmp/aptriever.deb /tmp/aptriever_1.0_all.deb
aptriever import /tmp
[[ -z $(find /var/{cache,lib,log}/aptriever -not -user aptriever) ]]

dpkg-deb --raw-extract /tmp/aptriever_1.0_all.deb /tmp/next
sed -i 's/^Version: .*/Version: 1.1/' /tmp/next/DEBIAN/control
dpkg-deb -Znone --build /tmp/next /tmp/next.deb
dpkg --no-triggers --install /tmp/next.deb
grep -q '^offline' /etc/aptriever/aptriever.toml
[[ $(aptriever verify) == "Found 1 file"* ]]

kill $!
wait $!
dpkg --no-triggers --purge aptriever
for path in /var/{cache,lib,log}/aptriever /etc/aptriever /etc/systemd/system/*/aptriever.service; do
	[[ ! -e $path && ! -L $path ]]
done
[[ $(apt_files) == "$before" ]]
echo all is well
