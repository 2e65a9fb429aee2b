package replica

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"pault.ag/go/debian/version"

	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/domain/route"
)

var errUnusable = errors.New("its index gives it no size, no SHA-256 or SHA-512 digest, or a name that leads out of the folder")

// A Picker turns the indexes of an apt archive into the files that are wanted from it.
type Picker struct {
	terms   *Terms
	list    *List
	indexes int
	choice  choice // only if packages have to be compared
}

// NewPicker makes a picker that adds to a list.
func NewPicker(t *Terms, list *List) *Picker { return &Picker{terms: t, list: list} }

// A stanza is one package as it is being read.
type stanza struct {
	catalog.Stanza
	pkg
	named string // its file or folder, as it is written
}

func (s *stanza) field(name, value []byte) {
	s.Field(name, value)
	switch {
	case catalog.Is(name, "Filename"), catalog.Is(name, "Directory"):
		s.named, s.isSource = string(value), catalog.Is(name, "Directory")
	case catalog.Is(name, "Architecture"):
		s.arch = string(value)
	}
}

// Read reads a Packages or Sources file. One that no manifest lists is outside the selection, and spares its files.
func (p *Picker) Read(index io.Reader, listedBy Manifests) error {
	var s stanza
	compares := listedBy != 0 && (len(p.terms.Apt.Packages) > 0 || p.terms.Apt.Newest > 0)
	p.indexes++
	return catalog.Stanzas(index, func(name, value []byte) {
		if s.field(name, value); compares {
			s.describe(name, string(value))
		}
	}, func() error {
		if s.index, s.files = p.indexes, p.filesOf(&s, listedBy); compares {
			p.choice.add(s.pkg)
		} else {
			p.add(s.files, Payload)
		}
		if s = (stanza{}); p.list.Full() || p.choice.Len() > MaxFiles {
			return ErrTooMany
		}
		return nil
	})
}

func (p *Picker) filesOf(s *stanza, listedBy Manifests) (files []File) {
	refusal := errUnusable
	s.Files(func(path route.Path, l digest.Listing) {
		name, err := NameOf(path)
		if refusal = err; err != nil {
			return
		}
		f := File{Name: name, Size: l.Size, Digest: l.Digest, ListedBy: listedBy}
		if listedBy == 0 || !p.terms.Selects(name) || !s.isSource && s.arch != "" && !p.terms.Apt.HasArchitecture(s.arch) {
			f.Role = Spared
		}
		if listedBy == 0 {
			f.Size = -1
		}
		files = append(files, f)
	})
	if refusal != nil && s.named != "" && listedBy != 0 && p.terms.Selects(Name(s.named)) {
		p.list.Refuse(Name(s.named), refusal, listedBy)
	}
	return files
}

func (p *Picker) add(files []File, role Role) {
	for _, f := range files {
		if f.Role = max(f.Role, role); f.Role >= Spared {
			f.Digest, f.ListedBy = digest.Digest{}, 0
		}
		p.list.Add(f)
	}
}

// Finish adds the packages that had to be compared with each other.
func (p *Picker) Finish() error {
	apt := &p.terms.Apt
	if len(apt.Packages) == 0 {
		p.choice.wantAll(apt.Newest)
	}
	for _, name := range apt.Packages {
		if !p.choice.wantNamed(name, apt.Newest) {
			return fmt.Errorf("no selected index has a package %q", name)
		}
	}
	p.choice.wantSources()
	for _, one := range p.choice.all {
		p.add(one.files, one.role())
	}
	return nil
}

// A pkg is what choosing among packages needs to know of one.
type pkg struct {
	name, arch, source string
	version            string
	needs, provides    string
	isSource           bool
	index              int
	files              []File

	wanted, considered bool
}

func (p *pkg) describe(field []byte, value string) {
	const longest = 1 << 16
	switch {
	case catalog.Is(field, "Package"):
		p.name = value
	case catalog.Is(field, "Version"):
		p.version = value
	case catalog.Is(field, "Source"):
		p.source = value
	case catalog.Is(field, "Provides") && len(p.provides) < longest:
		p.provides += value
	// apt installs what is recommended unless it is told not to, and fails if the index lists that and the tree lacks it.
	case slices.ContainsFunc([]string{"Depends", "Pre-Depends", "Recommends"}, func(name string) bool { return catalog.Is(field, name) }):
		if len(p.needs) < longest {
			p.needs += "," + value
		}
	}
}

func (p *pkg) role() Role {
	switch {
	case p.wanted:
		return Payload
	case p.considered:
		return Expired
	}
	return Spared
}

// sourceVersion gives the name and version of the source that a binary package was built from.
func (p *pkg) sourceVersion() (name, number string) {
	name, number, _ = strings.Cut(p.source, " ")
	if name == "" {
		name = p.name
	}
	if number = strings.Trim(number, "() "); number == "" {
		number = p.version
	}
	return name, number
}

func (p *pkg) parsedVersion() version.Version {
	v, _ := version.Parse(p.version) // one that cannot be read is the oldest
	return v
}
