package rig

import (
	"fmt"
	"path"
	"slices"
	"time"
)

// What each kind of index calls a hash.
var (
	packageFields = map[Hash]string{MD5: "MD5sum", SHA256: "SHA256", SHA512: "SHA512"}
	sourceFields  = map[Hash]string{MD5: "Files", SHA256: "Checksums-Sha256", SHA512: "Checksums-Sha512"}
)

// putIndexes returns what the release must list.
func (r *Repo) putIndexes(g *Generation) []namedFile {
	packages := r.packagesText(g)
	listed := r.putIndex(g, r.packagesIndex(), packages)
	if g.hasSources() {
		listed = append(listed, r.putIndex(g, r.sourcesIndex(), r.sourcesText(g))...)
	}
	if r.PDiffs {
		listed = append(listed, r.putPDiffs(g, packages))
	}
	return listed
}

func (r *Repo) putIndex(g *Generation, name string, text []byte) (listed []namedFile) {
	if !slices.Contains(r.Compressions, Plain) {
		// As in Debian, the plain form is listed without being served.
		listed = append(listed, namedFile{name, text})
	}
	for _, c := range r.Compressions {
		listed = append(listed, r.putListed(g, name+string(c), c.apply(text)))
	}
	return listed
}

func (r *Repo) putListed(g *Generation, name string, data []byte) namedFile {
	g.put(r.InSuite(name), data)
	if r.ByHash {
		for _, h := range r.Hashes {
			g.put(r.InSuite(path.Join(path.Dir(name), "by-hash", string(h), h.Of(data))), data)
		}
	}
	return namedFile{name, data}
}

func (r *Repo) packagesText(g *Generation) (text []byte) {
	for _, p := range g.Packages {
		deb := g.File(r.Path(p))
		text = fmt.Appendf(text, "%sFilename: %s/%s\nSize: %d\n", p.control(), r.folder(p), p.fileName(), len(deb))
		for _, h := range r.Hashes {
			text = fmt.Appendf(text, "%s: %s\n", packageFields[h], h.Of(deb))
		}
		text = append(text, '\n')
	}
	return text
}

func (r *Repo) sourcesText(g *Generation) (text []byte) {
	for _, p := range g.Packages {
		if !p.Source {
			continue
		}
		text = fmt.Appendf(text, "Package: %s\nBinary: %[1]s\nVersion: %s\nArchitecture: any\nFormat: 3.0 (native)\nDirectory: %s\n",
			p.Name, p.version(), r.folder(p))
		for _, h := range r.Hashes {
			text = append(text, h.table(sourceFields[h], p.sourceFiles())...)
		}
		text = append(text, '\n')
	}
	return text
}

func (r *Repo) putRelease(g *Generation, listed []namedFile) {
	text := []byte(r.releaseHeader(g.date))
	for _, h := range r.Hashes {
		text = append(text, h.table(string(h), listed)...)
	}
	if r.Signing != Inline {
		g.put(r.InSuite("Release"), text)
	}
	if r.Signing == InlineAndDetached || r.Signing == Inline {
		g.put(r.InSuite("InRelease"), r.Key.Clearsign(text))
	}
	if r.Signing == InlineAndDetached || r.Signing == Detached {
		g.put(r.InSuite("Release.gpg"), r.Key.detachedSignature(text))
	}
}

func (r *Repo) releaseHeader(date time.Time) string {
	text := "Origin: Rig\nLabel: Rig\nArchitectures: " + architecture + "\n"
	text += r.either("Suite: "+r.Suite+"\nCodename: "+r.Suite+"\nComponents: "+r.Components+"\n", "")
	if !r.Undated {
		text += "Date: " + date.Format(time.RFC1123) + "\n"
	}
	if r.ValidFor != 0 {
		text += "Valid-Until: " + date.Add(r.ValidFor).Format(time.RFC1123) + "\n"
	}
	if r.ByHash {
		text += "Acquire-By-Hash: yes\n"
	}
	return text
}
