# build.sh runs nfpm in a folder that has this one's files, and the generated ones.
name: aptriever
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: net
priority: optional
maintainer: ${MAINTAINER}
description: |-
  caching apt proxy that downloads from many mirrors at once
  aptriever makes apt update and upgrade at the speed of the link. It fetches
  from several mirrors at once, checks files against the signed indexes, and
  caches them for one machine or a whole network.

  Installing it changes nothing for apt until "aptriever setup" is run.
depends: [adduser, init-system-helpers (>= 1.52)]
recommends: [ca-certificates]
umask: 0o022
deb:
  compression: xz
scripts:
  postinstall: postinst
  preremove: prerm
  postremove: postrm
contents:
  - { src: aptriever, dst: /usr/bin/aptriever }
  - { src: aptriever.service, dst: /lib/systemd/system/aptriever.service }
  - { src: aptriever.toml, dst: /etc/aptriever/aptriever.toml, type: config }
  - { src: aptriever.1.gz, dst: /usr/share/man/man1/aptriever.1.gz }
  - { src: completion.bash, dst: /usr/share/bash-completion/completions/aptriever }
  - { src: completion.zsh, dst: /usr/share/zsh/vendor-completions/_aptriever }
  - { src: completion.fish, dst: /usr/share/fish/vendor_completions.d/aptriever.fish }
  - { src: doc/*, dst: /usr/share/doc/aptriever/ }
  - { src: lintian-overrides, dst: /usr/share/lintian/overrides/aptriever }
