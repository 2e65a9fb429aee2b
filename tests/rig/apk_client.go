package rig

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto"
	"crypto/rsa"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// An ApkClient asks as apk does, which Debian does not package: one file at a
// time, on one connection for as long as the answers say that it stays open.
type ApkClient struct {
	Fetched     []string // the names of the packages, in order
	Connections int      // how many it has needed

	root      string
	key       *ApkKey
	transport *http.Transport
	connected bool
	providers map[string]apkRecord
}

// An apkRecord holds a package's fields in an index, by letter.
type apkRecord map[string]string

// NewApkClient makes a machine that trusts one key, and finds an [ApkRepo] at a URL.
func NewApkClient(root string, key *ApkKey) *ApkClient {
	return &ApkClient{root: root, key: key, transport: &http.Transport{DisableCompression: true, TLSClientConfig: trustAuthority()}}
}

// Proxy sets the proxy, as http_proxy and https_proxy do.
func (c *ApkClient) Proxy(proxy string) *ApkClient {
	c.transport.Proxy = http.ProxyURL(must(url.Parse(proxy)))
	return c
}

// Add is apk add: it updates unless it has an index, and then downloads and
// checks the packages and all that they depend on, but for those it has.
func (c *ApkClient) Add(names ...string) error {
	defer c.hangUp()
	if c.providers == nil {
		if err := c.update(); err != nil {
			return err
		}
	}
	seen := map[string]bool{}
	for _, name := range c.Fetched {
		seen[name] = true
	}
	return c.install(slices.Sorted(slices.Values(names)), seen)
}

func (c *ApkClient) update() error {
	file, err := c.get(ApkIndex)
	if err != nil {
		return err
	}
	text, err := c.verified(file)
	if err != nil {
		return fmt.Errorf("%s: %w", ApkIndex, err)
	}
	c.providers = apkProviders(text)
	return nil
}

func (c *ApkClient) verified(index []byte) (text []byte, err error) {
	signature, err := inTarGz(index, ".SIGN.RSA."+c.key.Name)
	if err != nil {
		return nil, err
	}
	_, signed, err := cutMember(index)
	digest := sha1.Sum(signed)
	if err != nil || rsa.VerifyPKCS1v15(&c.key.private.PublicKey, crypto.SHA1, digest[:], signature) != nil {
		return nil, errors.New("bad signature")
	}
	return inTarGz(signed, "APKINDEX")
}

func apkProviders(index []byte) map[string]apkRecord {
	providers := map[string]apkRecord{}
	for paragraph := range strings.SplitSeq(string(index), "\n\n") {
		record := apkRecord{}
		for line := range strings.SplitSeq(paragraph, "\n") {
			letter, value, _ := strings.Cut(line, ":")
			record[letter] = value
		}
		for name := range strings.FieldsSeq(record["P"] + " " + record["p"]) {
			providers[withoutVersion(name)] = record
		}
	}
	return providers
}

func withoutVersion(dependency string) string {
	return dependency[:strings.IndexAny(dependency+"=", "<>=~")]
}

// install goes depth first, and takes a package after its dependencies.
func (c *ApkClient) install(dependencies []string, seen map[string]bool) error {
	for _, dependency := range dependencies {
		record, known := c.providers[withoutVersion(dependency)]
		if strings.HasPrefix(dependency, "!") || seen[record["P"]] {
			continue
		}
		if !known {
			return fmt.Errorf("no such package: %s", dependency)
		}
		seen[record["P"]] = true
		if err := c.install(strings.Fields(record["D"]), seen); err != nil {
			return err
		}
		if err := c.download(record); err != nil {
			return fmt.Errorf("%s: %w", record["P"], err)
		}
	}
	return nil
}

func (c *ApkClient) download(record apkRecord) error {
	file, err := c.get(Apk{Name: record["P"], Version: record["V"]}.Path())
	if err != nil {
		return err
	}
	control, data, err := controlMember(file)
	if err != nil || apkIdentity(control) != record["C"] {
		return errors.New("the control member is not the one in the index")
	}
	info, err := inTarGz(control, ".PKGINFO")
	if err != nil || !bytes.Contains(info, []byte("\ndatahash = "+SHA256.Of(data)+"\n")) {
		return errors.New("the data member does not match its hash")
	}
	c.Fetched = append(c.Fetched, record["P"])
	return nil
}

// get follows no redirect, because none should be sent to a client that cannot gain by it.
func (c *ApkClient) get(path string) ([]byte, error) {
	request := must(http.NewRequest(http.MethodGet, c.root+"/"+path, nil))
	request.Header.Set("User-Agent", "libfetch/2.0")
	if !c.connected {
		c.connected = true
		c.Connections++
	}
	client := http.Client{Transport: c.transport, Timeout: patience, CheckRedirect: stayPut}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if !strings.EqualFold(response.Header.Get("Connection"), "keep-alive") {
		c.hangUp()
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s: %.300s", path, response.Status, body)
	}
	return body, err
}

func (c *ApkClient) hangUp() {
	c.transport.CloseIdleConnections()
	c.connected = false
}

// controlMember skips a package's signature, and splits the rest.
func controlMember(file []byte) (control, data []byte, err error) {
	_, rest, err := cutMember(file)
	if err != nil {
		return nil, nil, err
	}
	return cutMember(rest)
}

// cutMember splits a file after its first gzip stream.
func cutMember(file []byte) (member, rest []byte, err error) {
	unread := bytes.NewReader(file)
	stream, err := gzip.NewReader(unread)
	if err != nil {
		return nil, nil, err
	}
	stream.Multistream(false)
	_, err = io.Copy(io.Discard, stream)
	end := len(file) - unread.Len()
	return file[:end], file[end:], err
}

func inTarGz(file []byte, name string) ([]byte, error) {
	stream, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	for entries := tar.NewReader(stream); ; {
		header, err := entries.Next()
		if err != nil {
			return nil, fmt.Errorf("no %s: %w", name, err)
		}
		if header.Name == name {
			return io.ReadAll(entries)
		}
	}
}
