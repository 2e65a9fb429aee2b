package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"aptriever/domain/release"
	"aptriever/domain/route"
)

// endings are the compressions of an index, smallest first.
var endings = []string{".xz", ".zst", ".lzma", ".bz2", ".gz", ""}

// SplitIndex reports whether a file is a Packages or Sources index, and gives its name without the compression's ending.
func SplitIndex(p route.Path) (name route.Path, ending string, ok bool) {
	for _, ending := range endings {
		if base := p.Base(); base == "Packages"+ending || base == "Sources"+ending {
			return p[:len(p)-len(ending)], ending, true
		}
	}
	return "", "", false
}

// An Index is one Packages or Sources file of one release, in all its compressions.
type Index struct {
	Suite    route.Path // the release's path
	Body     *release.Body
	Name     route.Path
	Variants []*release.File // smallest first
}

// Indexes lists the indexes of a release, by name.
func Indexes(suite route.Path, body *release.Body) []Index {
	if release.IsAlpine(suite) {
		itself := &release.File{Name: release.Alpine, Digest: body.Digest, Size: int64(len(body.File))}
		return []Index{{Suite: suite, Body: body, Name: release.Alpine, Variants: []*release.File{itself}}}
	}
	names := map[route.Path]bool{}
	for p := range body.Files() {
		if name, _, ok := SplitIndex(p); ok {
			names[name] = true
		}
	}
	var indexes []Index
	for _, name := range slices.Sorted(maps.Keys(names)) {
		index := Index{Suite: suite, Body: body, Name: name}
		for _, ending := range endings {
			if f, ok := body.Find(name + route.Path(ending)); ok {
				index.Variants = append(index.Variants, f)
			}
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// Arch gives the architecture in a package's or an index's path, or "" if it belongs to all or none.
func Arch(p route.Path) string {
	if arch, ok := packageArch(p); ok && arch != "all" {
		return arch
	}
	if _, rest, ok := strings.Cut(string(p), "/binary-"); ok && !strings.HasPrefix(rest, "all/") {
		arch, _, _ := strings.Cut(rest, "/")
		return arch
	}
	return ""
}

// packageArch reports whether p is named like a binary package. The architecture is "" if the name has none.
func packageArch(p route.Path) (string, bool) {
	for _, ending := range []string{".deb", ".udeb", ".ddeb"} {
		if name, ok := strings.CutSuffix(p.Base(), ending); ok {
			if parts := strings.Split(name, "_"); len(parts) == 3 {
				return parts[2], true
			}
			return "", true
		}
	}
	return "", false
}

func isSource(p route.Path) bool {
	base := p.Base()
	return strings.Contains(base, "_") && (strings.HasSuffix(base, ".dsc") || strings.HasSuffix(base, ".diff.gz") || strings.Contains(base, ".tar."))
}

// IsPackage reports whether p is named like a file that an index lists. It decides only where to look.
func IsPackage(p route.Path) bool {
	_, binary := packageArch(p)
	return binary || isSource(p) || IsAlpine(p)
}

// IsAlpine reports whether p is named like an Alpine package. Those are sometimes built again under the same name.
func IsAlpine(p route.Path) bool { return strings.HasSuffix(string(p), ".apk") }

// Implied picks, from the indexes of one release, those that would list a package.
func Implied(indexes []Index, p route.Path) []Index {
	kind := "Sources"
	arch, binary := packageArch(p)
	if binary {
		kind = "Packages"
	} else if IsAlpine(p) {
		kind = release.Alpine
	}
	indexes = slices.DeleteFunc(slices.Clone(indexes), func(i Index) bool {
		return i.Name.Base() != kind || strings.Contains(string(i.Name), "debian-installer/") != strings.HasSuffix(string(p), ".udeb")
	})
	indexes = narrow(indexes, func(i Index) bool {
		component, _, _ := strings.Cut(string(i.Name), "/")
		return strings.Contains("/"+string(p), "/"+component+"/")
	})
	if !binary {
		return indexes
	}
	of := func(arch string) func(Index) bool {
		return func(i Index) bool { return i.Name.Dir().Base() == "binary-"+arch }
	}
	// Where packages for all architectures have no index of their own, every architecture's has them.
	return narrow(narrow(indexes, of(cmp.Or(arch, "amd64"))), of("amd64"))
}

// narrow keeps the items that pass, unless none does.
func narrow[T any](items []T, passes func(T) bool) []T {
	if !slices.ContainsFunc(items, passes) {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool { return !passes(item) })
}
