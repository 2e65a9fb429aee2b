package keyrings

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"testing"
	"testing/fstest"
)

func alpineKey(id string) string { return "alpine-devel@lists.alpinelinux.org-" + id + ".rsa.pub" }

func TestShippedAlpineKeys(t *testing.T) {
	keys := Alpine(fstest.MapFS{})
	for architecture, id := range map[string]string{"x86_64": "6165ee59", "aarch64": "616ae350", "armv7": "616adfeb"} {
		if keys[alpineKey(id)] == nil {
			t.Errorf("there is no key for %s", architecture)
		}
	}
	for name, data := range keys {
		block, _ := pem.Decode(data)
		if _, err := x509.ParsePKIXPublicKey(block.Bytes); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSystemAlpineKeysCount(t *testing.T) {
	own := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: []byte("own")})
	keys := Alpine(fstest.MapFS{
		"etc/apk/keys/builder.rsa.pub":          {Data: own},
		"etc/apk/keys/builder.rsa":              {Data: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY"})},
		"etc/apk/keys/" + alpineKey("6165ee59"): {Data: []byte("damaged")},
	})
	if !bytes.Equal(keys["builder.rsa.pub"], own) || keys["builder.rsa"] != nil {
		t.Error("the system's public keys, and only those, should count")
	}
	if !bytes.HasPrefix(keys[alpineKey("6165ee59")], []byte("-----BEGIN")) {
		t.Error("a damaged file replaced a shipped key")
	}
}
