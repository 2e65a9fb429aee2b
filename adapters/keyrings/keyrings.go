// Package keyrings finds the keys that the pools' releases are signed with: those shipped in the binary,
// which serve on any system, and the system's own, which may be newer.
package keyrings

import (
	"bytes"
	"embed"
	"io/fs"
	"slices"

	pgp "github.com/ProtonMail/go-crypto/openpgp/v2"
)

//go:embed shipped
var shipped embed.FS

var keyringOf = map[string]string{
	"debian":          "debian-archive-keyring.gpg",
	"debian-security": "debian-archive-keyring.gpg",
	"ubuntu":          "ubuntu-archive-keyring.gpg",
}

// Bytes gives a pool's shipped and system keys as one binary OpenPGP keyring, or nil if the pool has none.
// root is the system's root directory. Its keyring is left out if unreadable, so that the shipped keys still count.
func Bytes(root fs.FS, pool string) []byte {
	name, known := keyringOf[pool]
	if !known {
		return nil
	}
	return slices.Concat(readKeyring(shipped, "shipped/"+name), readKeyring(root, "usr/share/keyrings/"+name))
}

func readKeyring(files fs.FS, name string) []byte {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil
	}
	if keys, err := pgp.ReadKeyRing(bytes.NewReader(data)); err != nil || len(keys) == 0 {
		return nil
	}
	return data
}
