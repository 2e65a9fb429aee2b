package diskrecords

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"aptriever/ports"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) ports.Records {
	t.Helper()
	r, err := Open(dir)
	must(t, err)
	return r
}

func TestSaveReplacesAndLasts(t *testing.T) {
	dir := t.TempDir()
	r := open(t, dir)
	must(t, errors.Join(r.Save("a/b/c", []byte("the old one")), r.Save("a/b/c", []byte("new"))))
	if got, err := open(t, dir).Load("a/b/c"); err != nil || string(got) != "new" {
		t.Errorf("loaded %q, %v", got, err)
	}
	if info, err := os.Stat(filepath.Join(dir, "v1/records/a/b/c")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestMappingOutlivesItsDocument(t *testing.T) {
	r := open(t, t.TempDir())
	must(t, r.Save("catalog", []byte("first")))
	m, err := r.Map("catalog")
	must(t, err)
	must(t, errors.Join(r.Save("catalog", []byte("x")), r.Delete("catalog")))
	got := make([]byte, m.Len())
	if _, err := m.ReadAt(got, 0); err != nil || string(got) != "first" {
		t.Errorf("read %q, %v", got, err)
	}
}

func TestEmptyDocumentMaps(t *testing.T) {
	r := open(t, t.TempDir())
	must(t, r.Save("empty", nil))
	if m, err := r.Map("empty"); err != nil || m.Len() != 0 {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestMissingDocument(t *testing.T) {
	r := open(t, t.TempDir())
	_, loadErr := r.Load("no/such")
	_, mapErr := r.Map("no/such")
	for _, err := range []error{loadErr, mapErr, r.Delete("no/such")} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	}
}

func TestList(t *testing.T) {
	r := open(t, t.TempDir())
	for _, name := range []string{"top", "a/2", "a/1", "a/deeper/3"} {
		must(t, r.Save(name, nil))
	}
	for folder, want := range map[string][]string{"": {"top"}, "a": {"a/1", "a/2"}, "none": nil} {
		if got, err := r.List(folder); err != nil || !slices.Equal(got, want) {
			t.Errorf("List(%q) = %v, %v; want %v", folder, got, err, want)
		}
	}
}

func TestNamesStayInside(t *testing.T) {
	r := open(t, t.TempDir())
	for _, name := range []string{"", ".", "../x", "a/../../x", "/x", "a//b"} {
		if err := r.Save(name, nil); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("Save(%q) gave %v", name, err)
		}
	}
	if _, err := r.List(".."); err == nil {
		t.Error("listed the parent folder")
	}
}

func TestFolderIsMadeAgain(t *testing.T) {
	dir := t.TempDir()
	r := open(t, dir)
	must(t, errors.Join(os.RemoveAll(dir), r.Save("scores.json", nil)))
}

func TestOpenRemovesWhatACrashLeftAndNoSaveUnderWay(t *testing.T) {
	dir := t.TempDir()
	must(t, open(t, dir).Save("scores.json", nil))
	unsaved := filepath.Join(dir, "v1/records-unsaved")
	must(t, os.WriteFile(unsaved+"/.left1", nil, 0o600))
	saving, err := os.Create(unsaved + "/.saving2")
	must(t, err)
	defer saving.Close()
	must(t, lock(saving))

	open(t, dir)
	if kept, _ := filepath.Glob(unsaved + "/*"); !slices.Equal(kept, []string{saving.Name()}) {
		t.Errorf("kept %v", kept)
	}
}

// A page past the end of a file faults as one on a failed disk does.
func TestAPageThatCannotBeReadIsAnError(t *testing.T) {
	dir := t.TempDir()
	r := open(t, dir)
	must(t, r.Save("catalog", []byte("first")))
	m, err := r.Map("catalog")
	must(t, err)
	must(t, os.Truncate(filepath.Join(dir, "v1/records/catalog"), 0))
	if n, err := m.ReadAt(make([]byte, m.Len()), 0); n != 0 || err == nil {
		t.Errorf("read %d bytes, %v", n, err)
	}
}
