package openpgp

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	pgp "github.com/ProtonMail/go-crypto/openpgp/v2"

	"aptriever/ports"
)

const day = 24 * time.Hour

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lastYear() time.Time { return time.Now().Add(-365 * day) }

func newKey(t *testing.T, config packet.Config) *pgp.Entity {
	t.Helper()
	config.Time = lastYear
	if config.Algorithm == 0 {
		config.Algorithm = packet.PubKeyAlgoEdDSA
	}
	key, err := pgp.NewEntity("Archive", "", "archive@keys.example", &config)
	must(t, err)
	return key
}

func export(t testing.TB, keys ...*pgp.Entity) []byte {
	t.Helper()
	var file bytes.Buffer
	for _, key := range keys {
		must(t, key.Serialize(&file))
	}
	return file.Bytes()
}

func armoured(t testing.TB, kind string, packets ...[]byte) string {
	t.Helper()
	var file strings.Builder
	w, err := armor.Encode(&file, kind, nil)
	must(t, err)
	_, err = w.Write(slices.Concat(packets...))
	must(t, errors.Join(err, w.Close()))
	return file.String() + "\n"
}

func keyringOf(t testing.TB, keys ...*pgp.Entity) ports.Keyring {
	t.Helper()
	k, err := Parse(export(t, keys...))
	must(t, err)
	return k
}

func TestKeyringForms(t *testing.T) {
	first, second := export(t, newKey(t, packet.Config{})), export(t, newKey(t, packet.Config{}))
	blocks := armoured(t, pgp.PublicKeyType, first) + "\npub ed25519\n" + armoured(t, pgp.PublicKeyType, second)
	for name, file := range map[string]string{
		"binary":     string(first) + string(second),
		"one block":  armoured(t, pgp.PublicKeyType, first, second),
		"two blocks": blocks,
		"CRLF, BOM":  "\ufeff" + strings.ReplaceAll(blocks, "\n", "\r\n"),
	} {
		if k, err := Parse([]byte(file)); err != nil || len(k.keys) != 2 || !IsPublicKey([]byte(file)) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWrongFilesAreExplained(t *testing.T) {
	key := newKey(t, packet.Config{})
	var secret bytes.Buffer
	must(t, key.SerializePrivate(&secret, nil))
	for _, c := range []struct{ file, want string }{
		{"\n", "empty"},
		{"<html>Not found</html>", "no OpenPGP public key"},
		{secret.String(), "no OpenPGP public key"},
		{"\x00\x00\x00\x20\x01\x01\x00\x02KBXf", "keybox"},
		{string(export(t, key)[:30]), "damaged"},
		{armoured(t, pgp.PublicKeyType, export(t, key))[:200], "no end"},
	} {
		path := filepath.Join(t.TempDir(), "keyring.gpg")
		must(t, os.WriteFile(path, []byte(c.file), 0o600))
		_, err := Load(path)
		if err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), c.want) || IsPublicKey([]byte(c.file)) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
