package rig

import (
	"fmt"
	"slices"
	"strings"
)

// A revision is one state of the Packages index. Its name is that of the patch
// which leads away from it.
type revision = namedFile

// putPDiffs adds a patch from each revision to the next, and returns their index.
func (r *Repo) putPDiffs(g *Generation, current []byte) namedFile {
	folder := r.packagesIndex() + ".diff/"
	older := g.history
	g.history = append(g.history, revision{g.date.Format("2006-01-02-1504.05"), current})

	var patches, downloads []namedFile
	for i, from := range older {
		patch := edScript(from.data, g.history[i+1].data)
		download := namedFile{from.name + ".gz", Gzip.apply(patch)}
		g.put(r.InSuite(folder+download.name), download.data)
		patches, downloads = append(patches, namedFile{from.name, patch}), append(downloads, download)
	}

	var index strings.Builder
	for _, h := range r.Hashes {
		index.WriteString(fmt.Sprintf("%s-Current: %s %d\n", h, h.Of(current), len(current)) +
			h.table(string(h)+"-History", older) +
			h.table(string(h)+"-Patches", patches) +
			h.table(string(h)+"-Download", downloads))
	}
	return r.putListed(g, folder+"Index", []byte(index.String()))
}

// edScript replaces all between the common head and the common tail. apt only
// takes a patch that is smaller than the index, so change neighbours only.
func edScript(from, to []byte) []byte {
	old, now := slices.Collect(strings.Lines(string(from))), slices.Collect(strings.Lines(string(to)))
	head := 0
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		old, now, head = old[1:], now[1:], head+1
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	command := fmt.Sprintf("%d,%dc", head+1, head+len(old))
	if len(old) == 0 {
		command = fmt.Sprintf("%da", head)
	}
	return fmt.Appendf(nil, "%s\n%s.\n", command, strings.Join(now, ""))
}
