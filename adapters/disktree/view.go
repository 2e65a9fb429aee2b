package disktree

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"aptriever/domain/replica"
	"aptriever/ports"
)

// NewView reads the replica in dir, which need not exist yet.
func NewView(dir string) ports.View { return view{tree(dir)} }

type view struct{ tree tree }

// Open also takes names that are not UTF-8, as a replica may have them.
func (s view) Open(name string) (fs.File, error) {
	if !fs.ValidPath(strings.ToValidUTF8(name, "?")) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	missing := &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	if strings.Contains(name, "\x00") || slices.ContainsFunc(strings.Split(name, "/"), replica.IsState) {
		return nil, missing
	}
	file, info, err := s.tree.open(replica.Name(name))
	switch {
	case isAbsent(err):
		return nil, missing
	case err != nil:
		return nil, err
	case info.IsDir():
		return viewFolder{file, file}, nil
	}
	return file, nil
}

// A viewFolder lists only what the view opens.
type viewFolder struct {
	fs.File
	folder *os.File
}

// ReadDir takes each entry's facts through the open folder, whose path may lead to another by now.
func (f viewFolder) ReadDir(n int) (entries []fs.DirEntry, err error) {
	for {
		infos, err := f.folder.Readdir(n)
		for _, info := range infos {
			if !replica.IsState(info.Name()) && (info.IsDir() || info.Mode().IsRegular()) {
				entries = append(entries, fs.FileInfoToDirEntry(info))
			}
		}
		if n <= 0 || len(entries) > 0 || err != nil {
			return entries, err
		}
	}
}
