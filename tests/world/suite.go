package world

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"path"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
)

// A Suite is one generated release, with the component main.
type Suite struct {
	Tree, Name   string
	Date         time.Time
	AMD64, ARM64 []rig.Package

	// Filler is how many more packages amd64's index lists, and no mirror has. With any, the release
	// is as long as Debian's too, so that an update costs the bytes and the work of a real one.
	Filler int
}

// PoolPath gives a generated package's path in its tree.
func PoolPath(p rig.Package, architecture string) string {
	return fmt.Sprintf("pool/main/%s/%[1]s_%s_%s.deb", p.Name, version(p), architecture)
}

func version(p rig.Package) string { return cmp.Or(p.Version, "1.0") }

// trees gives the trees that have the release: Ubuntu's two split the files of one.
func (s Suite) trees() []string {
	if s.Tree == scenario.Ubuntu {
		return []string{scenario.Ubuntu, scenario.UbuntuPorts}
	}
	return []string{s.Tree}
}

// files gives the packages and indexes by their paths from the root, and the release's text.
func (s Suite) files() (files map[string][]byte, release []byte) {
	files, trees := map[string][]byte{}, s.trees()
	release = fmt.Appendf(nil, "Origin: Lab\nSuite: %s\nCodename: %[1]s\nDate: %s\nAcquire-By-Hash: yes\n"+
		"Architectures: amd64 arm64\nComponents: main\nSHA256:\n", s.Name, s.Date.UTC().Format(time.RFC1123))
	release = append(release, s.addArchitecture(files, trees[0], "amd64", s.AMD64, s.fillerIndex())...)
	release = append(release, s.addArchitecture(files, trees[len(trees)-1], "arm64", s.ARM64, nil)...)
	return files, append(release, s.fillerRelease()...)
}

// addArchitecture gives its lines of the release. As in Debian, the plain index is listed without being served.
func (s Suite) addArchitecture(files map[string][]byte, tree, architecture string, packages []rig.Package, index []byte) string {
	for _, p := range packages {
		name, deb := PoolPath(p, architecture), p.Deb()
		files[path.Join(tree, name)] = deb
		index = fmt.Appendf(index, "Package: %s\nVersion: %s\nArchitecture: %s\nFilename: %s\nSize: %d\nSHA256: %s\nDescription: test data\n\n",
			p.Name, version(p), architecture, name, len(deb), rig.SHA256.Of(deb))
	}
	dir, packed := "main/binary-"+architecture, gzipped(index)
	for _, name := range []string{"Packages.gz", "by-hash/SHA256/" + rig.SHA256.Of(packed)} {
		files[path.Join(tree, "dists", s.Name, dir, name)] = packed
	}
	return releaseLine(dir+"/Packages", index) + releaseLine(dir+"/Packages.gz", packed)
}

func releaseLine(name string, data []byte) string {
	return fmt.Sprintf(" %s %d %s\n", rig.SHA256.Of(data), len(data), name)
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a buffer takes all
	_ = w.Close()
	return out.Bytes()
}
