#!/usr/bin/env bash
# Builds a static binary and a .deb for each architecture: build.sh FOLDER ARCHITECTURE...
# VERSION and MAINTAINER override what git says.
set -euo pipefail
umask 022

out=$(realpath -m "$1")
packaging=$(realpath "$(dirname "$0")")
cd "$packaging/../../.."
root=$PWD
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# The latest tag, and the commits since then, in a form that dpkg sorts in order.
version() {
	local tag
	if tag=$(git describe --tags --match 'v[0-9]*' 2>/dev/null); then
		sed -E 's/^v//; s/-([0-9]+)-g/+\1.g/; s/-/~/g' <<<"$tag"
	else
		echo "0.0.0+$(git rev-list --count HEAD).g$(git rev-parse --short HEAD)"
	fi
}

export VERSION=${VERSION:-$(version)}
export MAINTAINER=${MAINTAINER:-$(git log -1 --format='%an <%ae>')}
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}

build() { CGO_ENABLED=0 GOOS=linux GOARCH=$1 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o "$2" ./cmd/aptriever; }

changelog() {
	printf 'aptriever (%s) unstable; urgency=medium\n\n  * Built from commit %s.\n\n -- %s  %s\n' \
		"$VERSION" "$(git rev-parse --short HEAD)" "$MAINTAINER" "$(date -uRd "@$SOURCE_DATE_EPOCH")"
}

# The licences of the linked modules ask that their texts go with the binary.
notices() {
	local module folder
	{
		echo "Go $(go env GOROOT)"
		go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/aptriever | sort -u
	} | while read -r module folder; do
		printf '\n==== %s ====\n\n' "$module"
		find "$folder/" -maxdepth 1 -type f -iregex '.*/\(licen[cs]e\|copying\|notice\)[^/]*' -print0 | sort -z | xargs -0r cat
	done
}

stage_documents() {
	local shell
	build "$(go env GOHOSTARCH)" "$stage/aptriever"
	"$stage/aptriever" man | gzip -9n >"$stage/aptriever.1.gz"
	for shell in bash zsh fish; do
		"$stage/aptriever" completion $shell >"$stage/completion.$shell"
	done
	install -D -m 0644 -t "$stage/doc" docs/*.md "$packaging/copyright"
	changelog | gzip -9n >"$stage/doc/changelog.gz"
	notices | gzip -9n >"$stage/doc/third-party-notices.gz"
}

mkdir -p "$out"
install -m 0644 -t "$stage" "$packaging"/*
stage_documents
for arch in "${@:2}"; do
	build "$arch" "$stage/aptriever"
	install "$stage/aptriever" "$out/aptriever-linux-$arch"
	(cd "$stage" && ARCH=$arch "$root/.ci/tool" nfpm package --packager deb --target "$out/aptriever_${VERSION}_$arch.deb")
done
