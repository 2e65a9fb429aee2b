package replica

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"aptriever/domain/catalog"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

// A Suite is one release of an apt archive, with the indexes that are selected from it.
type Suite struct {
	Folder Name
	Body   *release.Body
	Number Manifests // its own bit
	// Indexes are in the order of their names, and each has its compressions, smallest first.
	Indexes [][]*release.File

	terms         *Terms
	components    []string
	architectures []string
}

// FolderOf gives the folder of a suite, as apt's sources name it.
func FolderOf(suite string) Name {
	if !strings.HasSuffix(suite, "/") {
		suite = "dists/" + suite
	}
	name, _ := ParseName(suite) // the configuration has checked it, and the top has no name
	return name
}

// NewSuite selects from a release.
func NewSuite(folder Name, body *release.Body, number Manifests, t *Terms) (*Suite, error) {
	s := &Suite{Folder: folder, Body: body, Number: number, terms: t}
	for p := range body.Files() {
		s.learn(string(p))
	}
	groups := map[string][]*release.File{}
	for p, f := range body.Files() {
		if name, err := NameOf(p); err != nil {
			return nil, fmt.Errorf("it lists %.100q: %w", p, err)
		} else if s.Selects(name) && !t.Exclude.Match(folder.Join(name)) {
			groups[uncompressed(string(p))] = append(groups[uncompressed(string(p))], f)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		slices.SortFunc(groups[name], func(a, b *release.File) int { return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Name, b.Name)) })
		s.Indexes = append(s.Indexes, groups[name])
	}
	return s, s.checkUsable(groups)
}

// checkUsable refuses a suite that no client could use, given the indexes that are selected, by their plain names.
func (s *Suite) checkUsable(selected map[string][]*release.File) error {
	if len(s.Body.Files()) == 0 {
		return errors.New("it lists no index with a SHA-256 or SHA-512 digest")
	}
	for p := range s.Body.Files() {
		if plain, _, isIndex := catalog.SplitIndex(p); isIndex && s.Selects(Name(p)) && selected[string(plain)] == nil {
			return fmt.Errorf("the patterns exclude %s in all its compressions, and apt needs it", plain)
		}
	}
	return nil
}

// isUnlikely reports whether f is the plain form of an index that is also compressed. Most archives list that, and do not have it.
func isUnlikely(f *release.File, variants []*release.File) bool {
	return len(variants) > 1 && uncompressed(string(f.Name)) == string(f.Name)
}

func uncompressed(name string) string {
	if slices.Contains([]string{".xz", ".gz", ".bz2", ".zst", ".lzma", ".lz4"}, path.Ext(name)) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// learn finds the components and architectures from the indexes' names, as a release's own fields may call them otherwise.
func (s *Suite) learn(name string) {
	folder := route.Path(name).Dir()
	arch, isBinary := strings.CutPrefix(folder.Base(), "binary-")
	if !isBinary && folder.Base() != "source" || folder.Dir() == "" {
		return
	}
	if component := string(folder.Dir()); !slices.Contains(s.components, component) {
		s.components = append(s.components, component)
	}
	if isBinary && !slices.Contains(s.architectures, arch) {
		s.architectures = append(s.architectures, arch)
	}
}

// Unknown names a component or an architecture that was asked for, and that none of the suites has.
func Unknown(t *Terms, suites []*Suite) error {
	var components, architectures []string
	for _, s := range suites {
		components, architectures = append(components, s.components...), append(architectures, s.architectures...)
	}
	for _, wanted := range t.Apt.Components {
		if len(components) > 0 && !slices.ContainsFunc(components, func(c string) bool { return isComponent(wanted, c) }) {
			return fmt.Errorf("there is no component %q; there are %s", wanted, distinct(components))
		}
	}
	for _, wanted := range t.Apt.Architectures {
		if len(architectures) > 0 && wanted != "all" && !slices.Contains(architectures, wanted) {
			return fmt.Errorf("there is no architecture %q; there are %s", wanted, distinct(architectures))
		}
	}
	return nil
}

func distinct(names []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}

func isComponent(wanted, component string) bool {
	return wanted == component || wanted == "updates/"+component || "updates/"+wanted == component
}

// Selects reports whether a file in the suite's folder belongs to the selection. Differences between indexes and
// the installer's images never do: apt does without them, and the release does not list their parts.
func (s *Suite) Selects(name Name) bool {
	apt, parts := &s.terms.Apt, strings.Split(string(name), "/")
	component := s.componentOf(name)
	switch asked := slices.ContainsFunc(apt.Components, func(wanted string) bool { return isComponent(wanted, component) }); {
	case component != "" && !asked && (len(apt.Components) > 0 || strings.HasSuffix(component, "/debian-installer")):
		return false
	case slices.Contains(releaseFiles, name):
		return false // some releases list themselves
	}
	return !slices.ContainsFunc(parts[Name(component).Depth():], s.leavesOut)
}

func (s *Suite) componentOf(name Name) (longest string) {
	for _, component := range s.components {
		if _, inside := name.Under(Name(component)); inside && len(component) > len(longest) {
			longest = component
		}
	}
	return longest
}

func (s *Suite) leavesOut(part string) bool {
	apt := &s.terms.Apt
	stem, _, _ := strings.Cut(part, ".")
	switch arch := architectureOf(stem); {
	case strings.HasSuffix(part, ".diff"), strings.HasPrefix(part, "installer-"), strings.HasPrefix(part, "Contents-udeb-"):
		return true
	case stem == "source", stem == "Sources", stem == "Contents-source":
		return !apt.Sources
	default:
		return arch != "" && !apt.HasArchitecture(arch)
	}
}

func architectureOf(stem string) string {
	for _, kind := range []string{"binary-", "Contents-", "Components-", "Commands-", "CID-Index-"} {
		if arch, ok := strings.CutPrefix(stem, kind); ok {
			return arch
		}
	}
	return ""
}

// HasArchitecture reports whether an architecture is selected.
func (t *AptTerms) HasArchitecture(arch string) bool {
	return len(t.Architectures) == 0 || arch == "all" || slices.Contains(t.Architectures, arch)
}

// NamesOf gives the names of an index in the tree.
func (s *Suite) NamesOf(f *release.File) (names []Name) {
	paths := []route.Path{f.Name}
	if s.Body.ByHash {
		paths = append(paths, f.ByHashName())
	}
	for _, p := range paths {
		name, _ := NameOf(p) // NewSuite has checked it
		names = append(names, s.Folder.Join(name))
	}
	return names
}

// releaseFiles are the names that a suite's release may have.
var releaseFiles = []Name{release.Plain, release.Signature, release.Inline}

// List adds the suite's own files to a list.
func (s *Suite) List(list *List) {
	for _, name := range releaseFiles {
		list.Add(File{Name: s.Folder.Join(name), Size: -1, Role: Manifest, ListedBy: s.Number})
	}
	for _, variants := range s.Indexes {
		for _, f := range variants {
			for _, name := range s.NamesOf(f) {
				list.Add(File{Name: name, Size: f.Size, Digest: f.Digest, Role: Index, ListedBy: s.Number, Unlikely: isUnlikely(f, variants)})
			}
		}
	}
}

// Swap gives the folder to swap. A flat repository has none, as its packages lie beside its indexes.
func (s *Suite) Swap() Name {
	if _, name := release.SuiteOf(s.Folder.Path().Join(release.Inline)); name == "" {
		return ""
	}
	return s.Folder
}

// Coverage gives the test of whether a file belongs to the selection from some suites, rather than to one of the others
// that the tree holds, by folder.
func Coverage(t *Terms, suites []*Suite, others []Name) func(Name) bool {
	return func(n Name) bool {
		for folder := n.Dir(); ; folder = folder.Dir() {
			if i := slices.IndexFunc(suites, func(s *Suite) bool { return s.Folder == folder }); i >= 0 {
				rest, _ := n.Under(folder)
				return suites[i].Selects(rest) && !t.Exclude.Match(n)
			}
			if isOther := slices.Contains(others, folder); isOther || folder == "" {
				return !isOther && t.Selects(n)
			}
		}
	}
}
