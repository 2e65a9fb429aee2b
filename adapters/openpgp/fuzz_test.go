package openpgp

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
	pgp "github.com/ProtonMail/go-crypto/openpgp/v2"

	"aptriever/domain/release"
	"aptriever/ports"
)

// fixedKey is the same in each of the fuzzer's processes, so that all can verify the seeds.
func fixedKey(f *testing.F) *pgp.Entity {
	key, err := pgp.NewEntity("Archive", "", "archive@keys.example", &packet.Config{
		Algorithm: packet.PubKeyAlgoEdDSA, Rand: rand.NewChaCha8([32]byte{}), Time: func() time.Time { return time.Unix(1e9, 0) },
	})
	must(f, err)
	return key
}

// A mirror can change much of a signed file and leave its signature good. None of that may change what it says.
func FuzzWhatVerifiesSaysWhatWasSigned(f *testing.F) {
	const signed = "Origin: Example\nValid-Until: Tue, 20 Jan 2026 00:00:00 UTC\n\nLabel: In a second paragraph"
	key := fixedKey(f)
	keyring, file := keyringOf(f, key), clearsigned(f, key, signed)
	want, err := release.Parse([]byte(signed))
	must(f, err)
	noEmptyLine := strings.ReplaceAll(file, "\n\n", "\n \n")
	f.Add(file)
	f.Add(noEmptyLine)
	f.Add(strings.Replace(noEmptyLine, "-----END", "=AAAA\n\nOrigin: Forged\n-----END", 1))
	f.Add(strings.Replace(file, "Valid-Until", "- Valid-Until", 1))
	f.Add(strings.Replace(file, "\n\nLabel", "\n \nLabel", 1))
	f.Add(strings.Replace(file, "\n\nLabel", "\n\r \nLabel", 1))
	f.Fuzz(func(t *testing.T, file string) {
		_, err := keyring.Clearsigned([]byte(file))
		if errors.Is(err, ports.ErrBadSignature) || errors.Is(err, ports.ErrUnknownKey) {
			return
		}
		must(t, err)
		if got, err := release.Parse([]byte(file)); !reflect.DeepEqual(got, want) {
			t.Errorf("it verifies, and says %+v, %v", got, err)
		}
	})
}

func FuzzOnlyAKeyringWithAKeyIsRead(f *testing.F) {
	key := export(f, fixedKey(f))
	f.Add(key)
	f.Add([]byte("A comment\n" + armoured(f, pgp.PublicKeyType, key) + armoured(f, pgp.PublicKeyType, key)))
	f.Fuzz(func(t *testing.T, file []byte) {
		if keyring, err := Parse(file); err == nil && len(keyring.keys) == 0 {
			t.Error("it has no key")
		}
	})
}
