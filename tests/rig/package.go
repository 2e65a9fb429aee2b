package rig

import (
	"archive/tar"
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
)

const architecture = "amd64"

// A Package describes a .deb. The same description gives the same bytes.
type Package struct {
	Name    string
	Version string // default "1.0"
	Size    int    // of the payload, which is random and so does not compress
	Seed    int    // change it to get other bytes under the same name and version
	File    string // the base name in the repository; default name_version_arch.deb
	Source  bool   // whether a source package goes with it
	Fields  string // more lines of its control file, such as Priority and Depends
}

// Packages describes n packages of one size, named prefix-00 and up.
func Packages(prefix string, n, size int) []Package {
	packages := make([]Package, n)
	for i := range packages {
		packages[i] = Package{Name: fmt.Sprintf("%s-%02d", prefix, i), Size: size}
	}
	return packages
}

func (p Package) version() string { return cmp.Or(p.Version, "1.0") }

func (p Package) stem() string { return p.Name + "_" + p.version() }

func (p Package) fileName() string { return cmp.Or(p.File, p.stem()+"_"+architecture+".deb") }

func (p Package) control() string {
	return fmt.Sprintf("Package: %s\nVersion: %s\nArchitecture: %s\nMaintainer: Rig <rig@rig.example>\nDescription: test data\n%s",
		p.Name, p.version(), architecture, p.Fields)
}

func (p Package) payload() []byte {
	data := make([]byte, p.Size)
	must(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, p.stem(), p.Seed))).Read(data))
	return data
}

// Deb returns the bytes of the binary package.
func (p Package) Deb() []byte {
	return ar(
		namedFile{"debian-binary", []byte("2.0\n")},
		namedFile{"control.tar", tarball("./control", []byte(p.control()))},
		namedFile{"data.tar", tarball("./"+p.Name+".bin", p.payload())},
	)
}

// sourceFiles returns the .dsc and the tarball of a native source package.
func (p Package) sourceFiles() []namedFile {
	// An epoch is no part of a source file's name.
	stem := p.Name + "_" + p.version()[strings.Index(p.version(), ":")+1:]
	code := namedFile{stem + ".tar.gz", Gzip.apply(tarball(p.Name+"/payload", p.payload()))}
	dsc := fmt.Sprintf("Format: 3.0 (native)\nSource: %s\nVersion: %s\n", p.Name, p.version()) +
		SHA256.table(sourceFields[SHA256], []namedFile{code})
	return []namedFile{{stem + ".dsc", []byte(dsc)}, code}
}

func ar(members ...namedFile) []byte {
	out := []byte("!<arch>\n")
	for _, m := range members { // All are of even length, so none needs padding.
		out = fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", m.name, 0, 0, 0, "100644", len(m.data))
		out = append(out, m.data...)
	}
	return out
}

func tarball(name string, data []byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	check(w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(data))}))
	pour(w, data)
	return out.Bytes()
}
