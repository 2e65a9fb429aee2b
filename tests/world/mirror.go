package world

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"aptriever/tests/benchmark/scenario"
)

func (w *World) serveFile(h *host, rw http.ResponseWriter, r *http.Request, name string) {
	f, err := w.open(h, name)
	if err != nil {
		http.NotFound(rw, r)
		return
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		http.NotFound(rw, r)
		return
	}
	if info.IsDir() {
		serveListing(rw, r, f)
		return
	}
	rw.Header().Set("Content-Type", "application/octet-stream")
	http.ServeContent(faultyWriter(h.Fault, rw, r, name), r, "", info.ModTime(), faultyBody(h.Fault, f, info))
}

// open takes a file from the first layer that has it.
func (w *World) open(h *host, name string) (*os.File, error) {
	if tree, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/"); !h.carries(tree) {
		return nil, fs.ErrNotExist
	}
	for _, layer := range w.layers(h) {
		if f, err := os.Open(filepath.Join(layer, name)); err == nil {
			return f, nil
		}
	}
	return nil, fs.ErrNotExist
}

func (w *World) layers(h *host) (folders []string) {
	if h.Fault == scenario.Lagging {
		folders = append(folders, w.staleRoot())
	}
	folders = append(folders, w.Root())
	if w.options.Corpus != "" {
		folders = append(folders, w.options.Corpus)
	}
	return folders
}
