package rig

import (
	"archive/tar"
	"bytes"
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// Where an [ApkRepo] keeps its files, from its root.
const (
	ApkBranch = "v3.20/main" // what a line of /etc/apk/repositories ends with
	ApkFolder = ApkBranch + "/" + apkArchitecture
	ApkIndex  = ApkFolder + "/APKINDEX.tar.gz"

	apkArchitecture = "x86_64"
)

// An ApkRepo is an Alpine repository in memory, which changes by generations.
type ApkRepo struct {
	Key     *ApkKey
	listed  map[string]Apk // by name
	current atomic.Pointer[Generation]
}

// NewApkRepo makes a repository with its own key, and publishes the packages.
func NewApkRepo(packages ...Apk) *ApkRepo {
	r := &ApkRepo{Key: NewApkKey("rig.rsa.pub"), listed: map[string]Apk{}}
	r.current.Store(&Generation{date: Layout{}.withDefaults().Date, files: map[string]file{}})
	r.Publish(packages...)
	return r
}

// Current returns the newest generation.
func (r *ApkRepo) Current() *Generation { return r.current.Load() }

// Publish makes a new generation that adds packages, or replaces those of the same name.
func (r *ApkRepo) Publish(packages ...Apk) *Generation {
	g := r.Current().next()
	for _, p := range packages {
		r.listed[p.Name] = p
		g.put(p.Path(), p.Bytes())
	}
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(r.listed)) {
		text = append(text, r.listed[name].record(g)...)
	}
	g.put(ApkIndex, r.Key.Sign(UnsignedApkIndex(text, g.date)))
	r.current.Store(g)
	return g
}

// Archive describes the repository as served at some URLs.
func (r *ApkRepo) Archive(t testing.TB, urls ...string) Archive {
	return Archive{Mirrors: urls, Keyring: TempFile(t, r.Key.Name, r.Key.PEM())}
}

// Save writes all files below a folder, for another server.
func (g *Generation) Save(dir string) {
	for name, f := range g.files {
		write(filepath.Join(dir, name), f.data)
	}
}

// UnsignedApkIndex packs the text of an index as apk index does at some time.
func UnsignedApkIndex(text []byte, made time.Time) []byte {
	entries := slices.Concat(
		tarEntry(tar.Header{Name: "DESCRIPTION", ModTime: made}, []byte("rig")),
		tarEntry(tar.Header{Name: "APKINDEX", ModTime: made}, text))
	return Gzip.apply(append(entries, tarEnd...))
}

// An ApkKey signs indexes.
type ApkKey struct {
	Name    string // of its file in /etc/apk/keys, which signatures cite
	private *rsa.PrivateKey
}

// NewApkKey generates a key that nothing trusts yet.
func NewApkKey(name string) *ApkKey { return &ApkKey{name, must(rsa.GenerateKey(rand.Reader, 2048))} }

// PEM returns the public half.
func (k *ApkKey) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(&k.private.PublicKey))})
}

// Sign puts a signature before an unsigned index, of the kind that Alpine's own carry.
func (k *ApkKey) Sign(unsigned []byte) []byte {
	digest := sha1.Sum(unsigned)
	signature := must(rsa.SignPKCS1v15(nil, k.private, crypto.SHA1, digest[:]))
	return append(signatureMember(k.Name, signature), unsigned...)
}

func signatureMember(keyName string, signature []byte) []byte {
	return Gzip.apply(tarEntry(tar.Header{Name: ".SIGN.RSA." + keyName}, signature))
}

// An Apk describes an Alpine package. The same description gives the same bytes.
type Apk struct {
	Name     string
	Version  string   // default "1.0-r0"
	Size     int      // of the payload, which is random and so does not compress
	Seed     int      // change it to rebuild the package under the same name and version
	Depends  []string // such as "musl>=1.2" or "so:libz.so.1"
	Provides []string // such as "so:libz.so.1=1.3"
}

// apkBuilt is the same for all packages, so only an index's tar entries tell its age.
const apkBuilt = 1_700_000_000

func (p Apk) version() string { return cmp.Or(p.Version, "1.0-r0") }

// Path returns the path of the package from the repository's root.
func (p Apk) Path() string { return ApkFolder + "/" + p.Name + "-" + p.version() + ".apk" }

// Bytes returns the package's file.
func (p Apk) Bytes() []byte {
	signature, control, data := p.Members()
	return slices.Concat(signature, control, data)
}

// Members returns the three gzip streams that make up the file. The signature
// is filler: apk ignores it in a package that an index vouches for.
func (p Apk) Members() (signature, control, data []byte) {
	payload := Package{Name: p.Name, Version: p.version(), Size: p.Size, Seed: p.Seed}.payload()
	checksum := map[string]string{"APK-TOOLS.checksum.SHA1": fmt.Sprintf("%x", sha1.Sum(payload))}
	data = Gzip.apply(append(tarEntry(tar.Header{Name: p.Name + ".bin", PAXRecords: checksum}, payload), tarEnd...))
	control = Gzip.apply(tarEntry(tar.Header{Name: ".PKGINFO"}, p.info(data)))
	return signatureMember("builder.rsa.pub", make([]byte, 256)), control, data
}

func (p Apk) info(data []byte) []byte {
	text := fmt.Appendf(nil, "pkgname = %s\npkgver = %s\npkgdesc = test data\nbuilddate = %d\nsize = %d\narch = %s\n",
		p.Name, p.version(), apkBuilt, p.installedSize(), apkArchitecture)
	for _, name := range p.Depends {
		text = fmt.Appendf(text, "depend = %s\n", name)
	}
	for _, name := range p.Provides {
		text = fmt.Appendf(text, "provides = %s\n", name)
	}
	return fmt.Appendf(text, "datahash = %s\n", SHA256.Of(data))
}

// installedSize is never zero, as apk does not download a package that claims to be empty.
func (p Apk) installedSize() int { return max(p.Size, 1) }

func (p Apk) record(g *Generation) []byte {
	file := g.File(p.Path())
	control, _, err := controlMember(file)
	check(err)
	text := fmt.Appendf(nil, "C:%s\nP:%s\nV:%s\nA:%s\nS:%d\nI:%d\nT:test data\nU:https://rig.example\nL:MIT\nt:%d\n",
		apkIdentity(control), p.Name, p.version(), apkArchitecture, len(file), p.installedSize(), apkBuilt)
	if len(p.Depends) > 0 {
		text = fmt.Appendf(text, "D:%s\n", strings.Join(p.Depends, " "))
	}
	if len(p.Provides) > 0 {
		text = fmt.Appendf(text, "p:%s\n", strings.Join(p.Provides, " "))
	}
	return append(text, '\n')
}

func apkIdentity(control []byte) string {
	digest := sha1.Sum(control)
	return "Q1" + base64.StdEncoding.EncodeToString(digest[:])
}

var tarEnd = make([]byte, 1024)

// tarEntry leaves the end of the archive out, so that another member can continue it.
func tarEntry(header tar.Header, data []byte) []byte {
	header.Mode, header.Size, header.Uname, header.Gname = 0o644, int64(len(data)), "root", "root"
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	check(w.WriteHeader(&header))
	must(w.Write(data))
	check(w.Flush())
	return out.Bytes()
}
