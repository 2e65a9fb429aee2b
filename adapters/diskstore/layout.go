package diskstore

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"aptriever/domain/digest"
	"aptriever/ports"
)

// cacheTag tells backup programs to skip the folder: https://bford.info/cachedir/
const cacheTag = "Signature: 8a477f597d28d172789f06886806bc55\n# aptriever can fetch these files again.\n"

var (
	spaceName     = regexp.MustCompile(`^[0-9a-fA-F]+$`)
	temporaryName = regexp.MustCompile(`^tmp-[A-Z2-7]{26,}$`)
)

func validSpace(space string) bool { return space == "" || spaceName.MatchString(space) }

func validKey(key ports.Key) bool { return !key.Digest.IsZero() && validSpace(key.Space) }

func resumableName(name string) bool {
	d, err := digest.Parse(name)
	return err == nil && d.String() == name
}

// A layout says where everything is. Its paths are concatenated, as their parts are already clean.
type layout struct{ root string }

func newLayout(dir string) (layout, error) {
	root, err := filepath.Abs(filepath.Join(dir, "v1"))
	if err != nil {
		return layout{}, err
	}
	l := layout{root}
	return l, l.makeRoot()
}

func (l layout) private() string { return l.root + "/private" }

func (l layout) space(space string) string {
	if space == "" {
		return l.root
	}
	return l.private() + "/" + space
}

// blob fans out over 256 folders, which keeps each to some thousands of names at a million files.
func (l layout) blob(key ports.Key) string {
	return l.space(key.Space) + "/blobs/" + key.Digest.Hex()[:2] + "/" + key.Digest.String()
}

func (l layout) drafts(space string) string { return l.space(space) + "/drafts" }

func (l layout) resumable(key ports.Key) string {
	return l.drafts(key.Space) + "/" + key.Digest.String()
}

func (l layout) temporary(space string) string { return l.drafts(space) + "/tmp-" + rand.Text() }

func (l layout) makeRoot() error {
	if err := os.MkdirAll(l.root, folderMode("")); err != nil {
		return err
	}
	tag := l.root + "/CACHEDIR.TAG"
	if _, err := os.Lstat(tag); err != nil {
		_ = os.WriteFile(tag, []byte(cacheTag), fileMode("")) // a full disk still serves
	}
	return nil
}

// create runs what makes the file at path, and makes its folders if they are missing or have vanished.
func (l layout) create(space, path string, makeFile func() error) error {
	if err := makeFile(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := l.makeRoot(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode(space)); err != nil {
		return err
	}
	return makeFile()
}

func folderMode(space string) fs.FileMode {
	if space == "" {
		return 0o750
	}
	return 0o700
}

func fileMode(space string) fs.FileMode { return folderMode(space) &^ 0o111 }
