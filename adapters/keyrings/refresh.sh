#!/usr/bin/env bash
# Replaces the shipped OpenPGP keyrings with those in Debian's packages: refresh.sh MIRROR SUITE
# apt does the fetching, so the system's Debian keyring vouches for the new keys. It needs no root.
set -euo pipefail

mirror=$1 suite=$2
shipped=$(cd "$(dirname "$0")" && pwd)/shipped
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir -p lists/partial
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >sources.list
apart=(
	-o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts=-
	-o Dir::State::Lists="$scratch/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$scratch"
)
apt-get "${apart[@]}" --error-on=any update
apt-get "${apart[@]}" download debian-archive-keyring ubuntu-keyring

for package in *.deb; do
	dpkg-deb --extract "$package" root
done
install -m 644 root/usr/share/keyrings/{debian,ubuntu}-archive-keyring.gpg "$shipped"
