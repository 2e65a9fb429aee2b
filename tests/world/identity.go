package world

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// An identity is the one certificate of all services, of the mirrors that a scenario's file lists,
// and of the site's localhost. It is its own authority.
type identity tls.Certificate

func newIdentity() (identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return identity{}, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Lab services"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		DNSNames: []string{"*." + labDomain, "localhost"},
		IsCA:     true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	for _, s := range services {
		template.DNSNames = append(template.DNSNames, s.Host)
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return identity{Certificate: [][]byte{der}, PrivateKey: key}, err
}

func (id identity) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: id.Certificate[0]})
}

// Certificate gives a certificate for localhost that the site trusts, and its key, in PEM.
func (w *World) Certificate() (cert, key []byte, err error) {
	der, err := x509.MarshalPKCS8PrivateKey(w.identity.PrivateKey)
	return w.identity.pem(), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
}

func (id identity) secure(l net.Listener) net.Listener {
	return tls.NewListener(l, &tls.Config{Certificates: []tls.Certificate{tls.Certificate(id)}})
}
