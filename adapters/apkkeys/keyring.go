// Package apkkeys judges the signatures of Alpine indexes, as apk does.
package apkkeys

import (
	"crypto"
	"crypto/rsa"
	_ "crypto/sha1" // for crypto.Hash.New, like the next two
	_ "crypto/sha256"
	_ "crypto/sha512"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"aptriever/domain/apk"
	"aptriever/ports"
)

// hashes are by the kind that a signature's name gives: .SIGN.kind.key
var hashes = map[string]crypto.Hash{"RSA": crypto.SHA1, "RSA256": crypto.SHA256, "RSA512": crypto.SHA512}

// A Keyring holds RSA keys by the file name that signatures cite.
type Keyring struct {
	keys map[string]*rsa.PublicKey
}

var _ ports.Keyring = (*Keyring)(nil)

// New takes PEM files by name. Like apk, it passes over those that are no key.
func New(files map[string][]byte) *Keyring {
	k := &Keyring{keys: map[string]*rsa.PublicKey{}}
	for name, data := range files {
		k.add(name, data)
	}
	return k
}

// Load reads one key file, or a folder of them like /etc/apk/keys.
func Load(path string) (*Keyring, error) {
	k := New(nil)
	for _, file := range filesAt(path) {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		k.add(filepath.Base(file), data)
	}
	if len(k.keys) == 0 {
		return nil, fmt.Errorf("%s holds no RSA public key in PEM form", path)
	}
	return k, nil
}

// filesAt gives a folder's files, or else the path itself, whose reading will tell what is wrong.
func filesAt(path string) (files []string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() { // Keys are often links.
			files = append(files, file)
		}
	}
	return files
}

func (k *Keyring) add(name string, data []byte) {
	block, _ := pem.Decode(data)
	if block == nil {
		return
	}
	parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
	if key, ok := parsed.(*rsa.PublicKey); ok {
		k.keys[name] = key
	}
}

// Clearsigned checks a whole APKINDEX.tar.gz and gives what was signed, still compressed.
// The first signature by a known key decides, as apk would not look at another.
func (k *Keyring) Clearsigned(file []byte) ([]byte, error) {
	signatures, signed, err := apk.Split(file)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ports.ErrBadSignature, err)
	}
	for _, signature := range signatures {
		kind, name, _ := strings.Cut(strings.TrimPrefix(signature.Name, ".SIGN."), ".")
		hash, key := hashes[kind], k.keys[name]
		if hash == 0 || key == nil {
			continue
		}
		digest := hash.New()
		digest.Write(signed)
		if rsa.VerifyPKCS1v15(key, hash, digest.Sum(nil), signature.Bytes) != nil {
			return nil, fmt.Errorf("%w by %s", ports.ErrBadSignature, name)
		}
		return signed, nil
	}
	return nil, ports.ErrUnknownKey
}

// Detached knows no key, as apk has no such signatures.
func (*Keyring) Detached(_, _ []byte) error { return ports.ErrUnknownKey }
