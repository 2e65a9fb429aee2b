package keyrings

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
	pgp "github.com/ProtonMail/go-crypto/openpgp/v2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fingerprints(t *testing.T, keyring []byte) (all []string) {
	t.Helper()
	keys, err := pgp.ReadKeyRing(bytes.NewReader(keyring))
	must(t, err)
	for _, key := range keys {
		all = append(all, fmt.Sprintf("%X", key.PrimaryKey.Fingerprint))
	}
	return all
}

func newKeyring(t *testing.T) []byte {
	t.Helper()
	key, err := pgp.NewEntity("Archive", "", "archive@keys.example", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	must(t, err)
	var file bytes.Buffer
	must(t, key.Serialize(&file))
	return file.Bytes()
}

func withUbuntuKeyring(data []byte) fstest.MapFS {
	return fstest.MapFS{"usr/share/keyrings/ubuntu-archive-keyring.gpg": {Data: data}}
}

func TestShippedKeys(t *testing.T) {
	for _, c := range []struct{ pool, key, fingerprint string }{
		{"ubuntu", "2012", "790BC7277767219C42C86F933B4FE6ACC0B21F32"},
		{"ubuntu", "2018", "F6ECB3762474EDA9D21B7022871920D1991BC93C"},
		{"debian", "bookworm", "B8B80B5B623EAB6AD8775C45B7C5D7D6350947F8"},
		{"debian", "trixie", "04B54C3CDCA79751B16BC6B5225629DF75B188BD"},
		{"debian-security", "bookworm", "05AB90340C0C5E797F44A8C8254CF3B5AEC0A8F0"},
		{"debian-security", "trixie", "5E04A1E3223A19A20706E20F9904613D4CCE68C6"},
	} {
		if !slices.Contains(fingerprints(t, Bytes(fstest.MapFS{}, c.pool)), c.fingerprint) {
			t.Errorf("%s lacks its %s key", c.pool, c.key)
		}
	}
}

func TestSystemKeysCountInTheirOwnPool(t *testing.T) {
	newer := newKeyring(t)
	root := withUbuntuKeyring(newer)
	want := slices.Concat(fingerprints(t, Bytes(fstest.MapFS{}, "ubuntu")), fingerprints(t, newer))
	if got := fingerprints(t, Bytes(root, "ubuntu")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if bytes.Contains(Bytes(root, "debian"), newer) || Bytes(root, "alpine") != nil {
		t.Error("another pool has the key")
	}
}

func TestDamagedSystemKeyringIsLeftOut(t *testing.T) {
	good := newKeyring(t)
	for _, data := range [][]byte{nil, []byte("<html>"), good[:30], good[:len(good)-5]} {
		if !bytes.Equal(Bytes(withUbuntuKeyring(data), "ubuntu"), Bytes(fstest.MapFS{}, "ubuntu")) {
			t.Errorf("%d damaged bytes were kept", len(data))
		}
	}
}
