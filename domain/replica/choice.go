package replica

import (
	"slices"
	"strings"

	"pault.ag/go/debian/dependency"
	"pault.ag/go/debian/version"
)

// A choice holds the packages of all selected indexes, to choose among them.
type choice struct {
	all       []*pkg
	byName    map[string][]*pkg
	providers map[string][]*pkg
	followed  map[string]bool // relations
}

func (s *choice) Len() int { return len(s.all) }

func (s *choice) add(p pkg) {
	if s.byName == nil {
		s.byName, s.providers, s.followed = map[string][]*pkg{}, map[string][]*pkg{}, map[string]bool{}
	}
	s.all, s.byName[p.name] = append(s.all, &p), append(s.byName[p.name], &p)
	for provided := range strings.SplitSeq(p.provides, ",") {
		if name, _, _ := strings.Cut(strings.TrimSpace(provided), " "); name != "" {
			s.providers[name] = append(s.providers[name], &p)
		}
	}
}

// wantNewest wants so many versions of each candidate's name in each index, or all. It gives those that were not wanted before.
func wantNewest(candidates []*pkg, most int) (added []*pkg) {
	type kind struct {
		name, arch string
		index      int
	}
	candidates = slices.Clone(candidates)
	slices.SortStableFunc(candidates, func(a, b *pkg) int { return version.Compare(b.parsedVersion(), a.parsedVersion()) })
	counts := map[kind]int{}
	for _, p := range candidates {
		k := kind{p.name, p.arch, p.index}
		if p.considered, counts[k] = true, counts[k]+1; !p.wanted && (most == 0 || counts[k] <= most) {
			p.wanted, added = true, append(added, p)
		}
	}
	return added
}

func (s *choice) wantAll(newest int) {
	for _, versions := range s.byName {
		wantNewest(versions, newest)
	}
}

// wantNamed wants a package and all that it leads to, and reports whether there is one.
func (s *choice) wantNamed(name string, newest int) bool {
	named := s.satisfying(dependency.Possibility{Name: name})
	for queue := wantNewest(named, newest); len(queue) > 0; queue = queue[1:] {
		for relation := range strings.SplitSeq(queue[0].needs, ",") {
			if relation = strings.TrimSpace(relation); relation != "" && !s.followed[relation] {
				s.followed[relation] = true
				queue = append(queue, wantNewest(s.choose(relation), newest)...)
			}
		}
	}
	return len(named) > 0
}

// choose takes the first alternative that the archive can meet, as apt does on a machine that has none of them.
func (s *choice) choose(relation string) []*pkg {
	parsed, err := dependency.Parse(relation)
	if err != nil {
		return nil // apt cannot install such a package either
	}
	for _, possibility := range parsed.GetAllPossibilities() {
		if candidates := s.satisfying(possibility); len(candidates) > 0 {
			return candidates
		}
	}
	return nil
}

// satisfying gives the binary packages of a name in a range of versions, or else all that provide the name.
func (s *choice) satisfying(wanted dependency.Possibility) []*pkg {
	candidates := slices.DeleteFunc(slices.Clone(s.byName[wanted.Name]), func(p *pkg) bool {
		return p.isSource || wanted.Version != nil && !wanted.Version.SatisfiedBy(p.parsedVersion())
	})
	if len(candidates) == 0 {
		return s.providers[wanted.Name]
	}
	return candidates
}

// wantSources wants what the wanted binary packages were built from.
func (s *choice) wantSources() {
	for _, binary := range s.all {
		if name, number := binary.sourceVersion(); binary.wanted && !binary.isSource {
			for _, p := range s.byName[name] {
				p.wanted = p.wanted || p.isSource && p.version == number
			}
		}
	}
}
