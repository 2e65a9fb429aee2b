package apkkeys_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aptriever/adapters/apkkeys"
	"aptriever/ports"
)

const keyName = "dev@keys.example-1.rsa.pub"

var (
	known    = must(rsa.GenerateKey(rand.Reader, 1024))
	stranger = must(rsa.GenerateKey(rand.Reader, 1024))
	knownPEM = pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(&known.PublicKey))})

	index = member(entry{"APKINDEX", []byte("P:hello\n\n")})
	good  = sign(known, "RSA."+keyName, crypto.SHA1)
)

type entry struct {
	name string
	data []byte
}

func member(entries ...entry) []byte {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	for _, e := range entries {
		check(w.WriteHeader(&tar.Header{Name: e.name, Size: int64(len(e.data))}))
		must(w.Write(e.data))
	}
	check(w.Flush())
	check(compressed.Close())
	return out.Bytes()
}

func sign(key *rsa.PrivateKey, name string, hash crypto.Hash) entry {
	digest := hash.New()
	digest.Write(index)
	return entry{".SIGN." + name, must(rsa.SignPKCS1v15(nil, key, hash, digest.Sum(nil)))}
}

func signedBy(signatures ...entry) []byte { return slices.Concat(member(signatures...), index) }

func TestVerdicts(t *testing.T) {
	keyring := apkkeys.New(map[string][]byte{keyName: knownPEM, "README": []byte("no key")})
	unknown, forged := sign(stranger, "RSA.other.rsa.pub", crypto.SHA1), sign(stranger, "RSA."+keyName, crypto.SHA1)
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"RSA":                 {signedBy(good), nil},
		"RSA256":              {signedBy(sign(known, "RSA256."+keyName, crypto.SHA256)), nil},
		"RSA512":              {signedBy(sign(known, "RSA512."+keyName, crypto.SHA512)), nil},
		"unknown, then good":  {signedBy(unknown, good), nil},
		"good, then forged":   {signedBy(good, forged), nil},
		"forged, then good":   {signedBy(forged, good), ports.ErrBadSignature},
		"another hash":        {signedBy(sign(known, "RSA256."+keyName, crypto.SHA1)), ports.ErrBadSignature},
		"another index":       {slices.Concat(member(good), member(entry{"APKINDEX", nil})), ports.ErrBadSignature},
		"more after it":       {slices.Concat(signedBy(good), index), ports.ErrBadSignature},
		"no gzip":             {[]byte("<html>"), ports.ErrBadSignature},
		"unsigned":            {index, ports.ErrUnknownKey},
		"unknown":             {signedBy(unknown), ports.ErrUnknownKey},
		"an unknown kind":     {signedBy(sign(known, "DSA."+keyName, crypto.SHA1)), ports.ErrUnknownKey},
		"a file that is none": {signedBy(sign(known, "RSA.README", crypto.SHA1)), ports.ErrUnknownKey},
	} {
		signed, err := keyring.Clearsigned(c.file)
		if !errors.Is(err, c.want) || bytes.Equal(signed, index) != (c.want == nil) {
			t.Errorf("%s: got %d bytes and %v, want %v", name, len(signed), err, c.want)
		}
	}
	if err := keyring.Detached(index, good.data); !errors.Is(err, ports.ErrUnknownKey) {
		t.Errorf("detached: got %v", err)
	}
}

func TestAnIndexBesideTheSignatureIsNotVouchedFor(t *testing.T) {
	file := signedBy(good, entry{"APKINDEX", []byte("P:unsigned\n\n")})
	if _, err := apkkeys.New(map[string][]byte{keyName: knownPEM}).Clearsigned(file); err == nil {
		t.Error("it was accepted")
	}
}

func TestLoadTakesAFileOrAFolder(t *testing.T) {
	file, folder := filepath.Join(t.TempDir(), keyName), t.TempDir()
	check(os.WriteFile(file, knownPEM, 0o600))
	check(os.Symlink(file, filepath.Join(folder, keyName)))
	check(os.Mkdir(filepath.Join(folder, "x86_64"), 0o700))
	for _, path := range []string{file, folder} {
		if _, err := must(apkkeys.Load(path)).Clearsigned(signedBy(good)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestLoadSaysWhyItHasNoKey(t *testing.T) {
	empty := t.TempDir()
	if _, err := apkkeys.Load(empty); err == nil || !strings.Contains(err.Error(), empty+" holds no RSA public key") {
		t.Errorf("an empty folder: got %v", err)
	}
	if _, err := apkkeys.Load(filepath.Join(empty, keyName)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
