package rig

import (
	"bytes"
	"crypto"
	"io"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// A Key signs releases.
type Key struct {
	Keyring string // the path of a binary keyring with the public half
	entity  *openpgp.Entity
}

// signingConfig asks for version 4 EdDSA, which is quick to generate and which
// both gpgv and sqv accept. Its clock is behind, so no signature is too new.
var signingConfig = &packet.Config{
	Algorithm:   packet.PubKeyAlgoEdDSA,
	DefaultHash: crypto.SHA512,
	Time:        func() time.Time { return time.Now().Add(-time.Hour) },
}

// NewKey generates a key that nothing trusts yet.
func NewKey(t testing.TB) *Key {
	k := &Key{entity: must(openpgp.NewEntity("Test Archive", "", "archive@rig.example", signingConfig))}
	var public bytes.Buffer
	check(k.entity.Serialize(&public))
	k.Keyring = TempFile(t, "archive.gpg", public.Bytes())
	return k
}

// Armoured returns the public half as vendors publish it.
func (k *Key) Armoured() []byte {
	var out bytes.Buffer
	w := must(armor.Encode(&out, openpgp.PublicKeyType, nil))
	check(k.entity.Serialize(w))
	check(w.Close())
	return append(out.Bytes(), '\n')
}

// Clearsign turns the text of a release into an InRelease file.
func (k *Key) Clearsign(text []byte) []byte {
	var out bytes.Buffer
	pour(must(clearsign.Encode(&out, k.entity.PrivateKey, signingConfig)), text)
	return withChecksum(out.Bytes())
}

func (k *Key) detachedSignature(text []byte) []byte {
	var out bytes.Buffer
	check(openpgp.ArmoredDetachSign(&out, k.entity, bytes.NewReader(text), signingConfig))
	return withChecksum(out.Bytes())
}

// withChecksum armours the signature at the end of a file again. go-crypto may
// leave the optional checksum out, and gpgv 2.2 then reads past the end.
func withChecksum(signed []byte) []byte {
	at := bytes.LastIndex(signed, []byte("-----BEGIN PGP SIGNATURE-----"))
	signature := must(io.ReadAll(must(armor.Decode(bytes.NewReader(signed[at:]))).Body))
	out := bytes.NewBuffer(signed[:at])
	pour(must(armor.Encode(out, openpgp.SignatureType, nil)), signature)
	return append(out.Bytes(), '\n')
}
