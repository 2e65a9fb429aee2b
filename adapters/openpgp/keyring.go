// Package openpgp judges the signatures of release files as apt does, without running gpgv.
package openpgp

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync"

	pgp "github.com/ProtonMail/go-crypto/openpgp/v2"
)

var (
	errEmpty  = errors.New("the keyring is empty")
	errKeybox = errors.New("this is a GnuPG keybox, which apt cannot read either; " +
		"convert it with: gpg --no-default-keyring --keyring FILE --export")
	errNoKeys = errors.New("no OpenPGP public key found; a keyring is what gpg --export writes, with or without --armor")
)

// A Keyring is a ports.Keyring.
type Keyring struct {
	keys pgp.EntityList
	mu   sync.Mutex // the library notes inside each key which self-signatures it has checked
}

// Load reads keyring files, binary or armoured, into one keyring. Each must hold a key.
func Load(paths ...string) (*Keyring, error) {
	k := &Keyring{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if err := k.add(data); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return k, nil
}

// Parse is Load for the files' contents.
func Parse(data ...[]byte) (*Keyring, error) {
	k := &Keyring{}
	for _, one := range data {
		if err := k.add(one); err != nil {
			return nil, err
		}
	}
	return k, nil
}

// IsPublicKey reports whether body is a file of OpenPGP public keys.
func IsPublicKey(body []byte) bool {
	_, err := Parse(body)
	return err == nil
}

func (k *Keyring) add(data []byte) error {
	packets, err := keyPackets(data)
	if err != nil {
		return err
	}
	keys, err := pgp.ReadKeyRing(bytes.NewReader(packets))
	if err != nil {
		return fmt.Errorf("the keyring is damaged or of an unknown kind: %w", err)
	}
	if len(keys) == 0 {
		return errNoKeys
	}
	k.keys = append(k.keys, keys...)
	return nil
}

// keyPackets gives a keyring in binary form. Text around armoured blocks is ignored.
func keyPackets(data []byte) ([]byte, error) {
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errEmpty
	case startsWithPublicKey(data):
		return data, nil
	case isKeybox(data):
		return nil, errKeybox
	}
	packets, _, err := dearmour(data, pgp.PublicKeyType)
	if err == nil && !startsWithPublicKey(packets) {
		err = errNoKeys
	}
	return packets, err
}

// startsWithPublicKey knows the packet's tag in the old format, with a length of one or two bytes, and in the new.
func startsWithPublicKey(data []byte) bool {
	return len(data) > 0 && (data[0] == 0x98 || data[0] == 0x99 || data[0] == 0xc6)
}

func isKeybox(data []byte) bool { return len(data) >= 12 && string(data[8:12]) == "KBXf" }
