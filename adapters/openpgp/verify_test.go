package openpgp

import (
	"bytes"
	"crypto"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	pgp "github.com/ProtonMail/go-crypto/openpgp/v2"

	"aptriever/ports"
)

const message = "Origin: Example\n-dashed\nSuite: stable"

// unsalted lets the library sign with SHA-1.
var unsalted = &packet.Config{NonDeterministicSignaturesViaNotation: new(false)}

func signWith(t *testing.T, key *packet.PrivateKey, text string, hash crypto.Hash, at time.Time) []byte {
	t.Helper()
	sig := &packet.Signature{
		Version: 4, SigType: packet.SigTypeBinary, PubKeyAlgo: key.PubKeyAlgo, Hash: hash, CreationTime: at, IssuerKeyId: &key.KeyId,
	}
	h := hash.New()
	h.Write([]byte(text))
	var out bytes.Buffer
	must(t, errors.Join(sig.Sign(h, key, unsalted), sig.Serialize(&out)))
	return out.Bytes()
}

func sign(t *testing.T, key *pgp.Entity, text string) []byte {
	t.Helper()
	return signWith(t, key.PrivateKey, text, crypto.SHA256, lastYear().Add(day))
}

func clearsigned(t testing.TB, key *pgp.Entity, text string) string {
	t.Helper()
	var file strings.Builder
	w, err := clearsign.Encode(&file, key.PrivateKey, nil)
	must(t, err)
	_, err = w.Write([]byte(text))
	must(t, errors.Join(err, w.Close()))
	return strings.TrimSuffix(file.String(), "\n") + "\n"
}

// oldKey has a SHA-1 self-signature, as Ubuntu's key of 2012 does.
func oldKey(t *testing.T) *pgp.Entity {
	key := newKey(t, packet.Config{Algorithm: packet.PubKeyAlgoRSA, RSABits: 2048, NonDeterministicSignaturesViaNotation: new(false)})
	for name, identity := range key.Identities {
		self := identity.SelfCertifications[0].Packet
		self.Hash = crypto.SHA1
		must(t, self.SignUserId(name, key.PrimaryKey, key.PrivateKey, unsalted))
	}
	return key
}

func TestVerdicts(t *testing.T) {
	known, stranger, revoked, old := newKey(t, packet.Config{}), newKey(t, packet.Config{}), newKey(t, packet.Config{}), oldKey(t)
	expired := newKey(t, packet.Config{KeyLifetimeSecs: uint32(30 * day / time.Second)})
	must(t, revoked.Revoke(packet.KeyRetired, "", nil))
	must(t, known.AddSigningSubkey(&packet.Config{Algorithm: packet.PubKeyAlgoEdDSA, Time: lastYear}))
	keyring, good, now := keyringOf(t, known, revoked, expired, old), sign(t, known, message), time.Now()
	for name, c := range map[string]struct {
		signatures [][]byte
		want       error
	}{
		"good":                 {[][]byte{good}, nil},
		"subkey":               {[][]byte{signWith(t, known.Subkeys[1].PrivateKey, message, crypto.SHA512, now)}, nil},
		"from the future":      {[][]byte{signWith(t, known.PrivateKey, message, crypto.SHA256, now.Add(time.Hour))}, nil},
		"SHA-1 self-signature": {[][]byte{sign(t, old, message)}, nil},
		"among worthless ones": {[][]byte{sign(t, stranger, "other"), good, sign(t, expired, message)}, nil},
		"unknown":              {[][]byte{sign(t, stranger, message)}, ports.ErrUnknownKey},
		"expired since":        {[][]byte{sign(t, expired, message)}, ports.ErrUnknownKey},
		"revoked since":        {[][]byte{sign(t, revoked, message)}, ports.ErrUnknownKey},
		"SHA-1":                {[][]byte{signWith(t, old.PrivateKey, message, crypto.SHA1, now)}, ports.ErrUnknownKey},
		"bad":                  {[][]byte{sign(t, known, "other")}, ports.ErrBadSignature},
		"bad after good":       {[][]byte{good, sign(t, old, "other")}, ports.ErrBadSignature},
		"cut":                  {[][]byte{good, good[:20]}, ports.ErrBadSignature},
		"none":                 {nil, ports.ErrBadSignature},
		"too many":             {slices.Repeat([][]byte{good}, maxSignatures+1), ports.ErrBadSignature},
	} {
		var blocks string
		for _, sig := range c.signatures {
			blocks += armoured(t, pgp.SignatureType, sig)
		}
		for _, file := range [][]byte{[]byte(blocks), []byte(armoured(t, pgp.SignatureType, c.signatures...))} {
			if err := keyring.Detached([]byte(message), file); !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		}
	}
}

func TestASignatureThatAptCannotReadDoesNotCount(t *testing.T) {
	key := newKey(t, packet.Config{})
	keyring, binary := keyringOf(t, key), sign(t, key, message)
	good := armoured(t, pgp.SignatureType, binary)
	checksum := good[strings.LastIndex(good, "\n="):][:6]
	for file, want := range map[string]error{
		strings.Replace(good, checksum, "", 1):                        nil,
		string(binary):                                                ports.ErrUnknownKey,
		strings.Replace(good, checksum, "\n=AAAA", 1):                 ports.ErrBadSignature,
		strings.Replace(good, checksum, checksum+"\nSuite: other", 1): ports.ErrBadSignature,
		strings.Replace(good, checksum+"\n", "", 1):                   ports.ErrBadSignature,
	} {
		if err := keyring.Detached([]byte(message), []byte(file)); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", file, err, want)
		}
	}
}

func TestClearsignedGivesTheText(t *testing.T) {
	key := newKey(t, packet.Config{})
	keyring, file := keyringOf(t, key), clearsigned(t, key, message)
	var checks sync.WaitGroup
	for _, same := range []string{file, strings.TrimSuffix(file, "\n"), strings.ReplaceAll(file, "\n", " \r\n")} {
		checks.Go(func() {
			if text, err := keyring.Clearsigned([]byte(same)); err != nil || string(text) != message {
				t.Errorf("got %q, %v from %q", text, err, same)
			}
		})
	}
	checks.Wait()
}

func TestClearsignedRefusesWhatAptDoes(t *testing.T) {
	key := newKey(t, packet.Config{})
	keyring, file := keyringOf(t, key), clearsigned(t, key, message)
	for name, changed := range map[string]string{
		"text before":           "Suite: other\n" + file,
		"text after":            file + "Suite: other\n",
		"empty line after":      file + "\n",
		"two messages":          file + file,
		"changed":               strings.Replace(file, "stable", "stabel", 1),
		"unescaped dash":        strings.Replace(file, "- -dashed", "-dashed", 1),
		"dash in the header":    strings.Replace(file, "Hash:", "-x\nHash:", 1),
		"dash in the signature": strings.Replace(file, "-----END", "-----END X-----\n-----END", 1),
		"cut":                   file[:len(file)-40],
		"unsigned":              message,
		"empty":                 "",
	} {
		if text, err := keyring.Clearsigned([]byte(changed)); !errors.Is(err, ports.ErrBadSignature) || text != nil {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}
