package disktree

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/sys/unix"

	"aptriever/ports"
)

func TestViewShowsOnlyTheReplica(t *testing.T) {
	top := t.TempDir()
	dir := top + "/replica"
	view := NewView(dir)
	if _, err := view.Open("."); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("before the first run, got %v", err)
	}
	fill(t, dir, files{"a": "1", "b/c": "2"})
	plant(t, top, files{"secret": "x", "replica/out": "-> ..", "replica/in": "-> .aptriever/v1", "replica/b/.aptriever/v1/identity": "apt"})
	must(t, unix.Mkfifo(dir+"/pipe", 0o600))
	must(t, fstest.TestFS(view, "a", "b/c"))
	for _, name := range []string{
		".aptriever", ".APTRIEVER/v1/identity", "b/.aptriever/v1/identity", "out", "out/secret", "in/identity", "pipe", "a/b", "a\x00", strings.Repeat("x", 300),
	} {
		if _, err := view.Open(name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q gave %v", name, err)
		}
	}
	if entries, err := fs.ReadDir(view, "."); len(entries) != 2 {
		t.Errorf("the top has %v, %v", entries, err)
	}
}

func TestViewGivesFilesOfAnyName(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, files{"caf\xe9": "1"})
	file, err := NewView(dir).Open("caf\xe9")
	must(t, err)
	defer file.Close()
	if _, ok := file.(ports.File); !ok {
		t.Errorf("got a %T", file)
	}
}
