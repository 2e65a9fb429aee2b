package rig

import (
	"bytes"
	"slices"
	"strings"
)

// A Section is what one Packages index lists, which may be several versions of a package.
type Section struct {
	Component, Architecture string
	Packages                []Package
}

// Extras returns the indexes that a distribution has beside a section's packages, from the suite's folder.
func (s Section) Extras() []string {
	return []string{
		s.Component + "/Contents-" + s.Architecture,
		s.Component + "/cnf/Commands-" + s.Architecture,
		s.Component + "/dep11/Components-" + s.Architecture + ".yml",
		s.Component + "/dep11/icons-64x64.tar",
		s.Component + "/i18n/Translation-en",
	}
}

// PublishSections makes a generation that lists exactly these sections, with their sources and extras.
// The layout must name their components. Of the release files, only InRelease is renewed.
func (r *Repo) PublishSections(sections ...Section) *Generation {
	g := r.Current().next()
	g.Packages = nil
	var listed []namedFile
	var architectures []string
	for _, s := range sections {
		listed = append(listed, r.putSection(g, s)...)
		architectures = append(architectures, s.Architecture)
	}
	slices.SortStableFunc(listed, func(a, b namedFile) int { return strings.Compare(a.name, b.name) })
	listed = slices.CompactFunc(listed, func(a, b namedFile) bool { return a.name == b.name })
	slices.Sort(architectures)
	text := strings.Replace(r.releaseHeader(g.date), architecture, strings.Join(slices.Compact(architectures), " "), 1)
	g.put(r.InSuite("InRelease"), r.Key.Clearsign([]byte(text+SHA256.table(string(SHA256), listed))))
	r.current.Store(g)
	return g
}

func (r *Repo) putSection(g *Generation, s Section) []namedFile {
	for _, p := range s.Packages {
		r.putPackage(g, p)
	}
	g.Packages = append(g.Packages, s.Packages...)
	alone := &Generation{Packages: s.Packages, files: g.files}
	text := bytes.ReplaceAll(r.packagesText(alone), []byte("Architecture: "+architecture), []byte("Architecture: "+s.Architecture))
	listed := r.putIndex(g, s.Component+"/binary-"+s.Architecture+"/Packages", text)
	if alone.hasSources() {
		listed = append(listed, r.putIndex(g, s.Component+"/source/Sources", r.sourcesText(alone))...)
	}
	for _, name := range s.Extras() {
		listed = append(listed, r.putIndex(g, name, []byte("Package: filler\nDescription-en: "+name+"\n"))...)
	}
	return listed
}
