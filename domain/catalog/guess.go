package catalog

import (
	"strings"

	"aptriever/domain/release"
	"aptriever/domain/route"
)

// suitesByApt gives the releases of Debian and Ubuntu that ship each series of apt.
var suitesByApt = map[string][]string{
	"1.6": {"bionic"}, "1.8": {"buster"}, "2.0": {"focal"}, "2.2": {"bullseye"}, "2.4": {"jammy"},
	"2.6": {"bookworm"}, "2.7": {"noble"}, "2.8": {"noble"}, "3.0": {"trixie", "plucky"},
	"3.1": {"questing", "resolute", "forky"}, "3.2": {"resolute", "forky"},
}

// GuessReleases gives the release paths that a client may have its lists from, when it asks for a package under a
// root where no release is known. apt's User-Agent tells its version, and so which release the client runs.
func GuessReleases(p route.Path, userAgent string) []route.Path {
	_, version, _ := strings.Cut(userAgent, "APT-HTTP/1.3 (")
	return ReleasesFor(p, suitesByApt[version[:min(len(version), 3)]])
}

// ReleasesFor gives the release paths that may list a package, for a machine that runs one of some releases.
func ReleasesFor(p route.Path, codenames []string) []route.Path {
	if IsAlpine(p) {
		return []route.Path{p.Dir().Join(release.Alpine)}
	}
	root, pooled := p.Before("pool")
	if !pooled {
		return []route.Path{p.Dir().Join(release.Inline), p.Dir().Join(release.Plain)}
	}
	suites := []string{"stable"}
	for _, name := range codenames {
		suites = append(suites, name, name+"-updates", name+"-security")
	}
	var paths []route.Path
	for _, suite := range suites {
		paths = append(paths, root.Join(route.Path("dists/"+suite+"/"+release.Inline)))
	}
	return paths
}

// GuessRoots gives the folders that may be the root of a file's repository, the likeliest first.
func GuessRoots(p route.Path) (roots []route.Path) {
	const most = 6
	for _, folder := range []string{"pool", "dists"} {
		if root, ok := p.Before(folder); ok {
			return []route.Path{root}
		}
	}
	for p != "" && len(roots) < most {
		p = p.Dir()
		roots = append(roots, p)
	}
	return roots
}
