package disktree

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"aptriever/domain/replica"
)

// A looker keeps the folders of the last name open, so that most names of a sorted list cost one system call.
type looker struct {
	mu   sync.Mutex
	open []openFolder // from the top down
}

type openFolder struct {
	name replica.Name
	fd   int
}

func (l *looker) look(t tree, name replica.Name) replica.Local {
	l.mu.Lock()
	defer l.mu.Unlock()
	fd, err := l.enter(t, name.Dir())
	if err != nil {
		return replica.Local{Obstacle: ignoreMissing(err)}
	}
	return place{fd, name.Base()}.look(name)
}

func (l *looker) enter(t tree, folder replica.Name) (fd int, err error) {
	depth := folder.Depth()
	if depth < len(l.open) && l.open[depth].name == folder {
		return l.open[depth].fd, nil
	}
	if folder == "" {
		fd, err = t.enter(folder, 0)
	} else if fd, err = l.enter(t, folder.Dir()); err == nil {
		fd, err = place{fd, folder.Base()}.enter(folder, 0)
	}
	if err == nil {
		l.closeFrom(depth)
		l.open = append(l.open, openFolder{folder, fd})
	}
	return fd, err
}

// forget is for when the folders may have lost their names.
func (l *looker) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closeFrom(0)
}

func (l *looker) closeFrom(depth int) {
	for _, folder := range l.open[depth:] {
		_ = unix.Close(folder.fd)
	}
	l.open = l.open[:depth]
}

// Folds asks for a name in the other letter case, in the nearest folder that has one. So it writes nothing.
func (f *Folder) Folds() bool {
	for dir := string(f.tree); ; dir = filepath.Dir(dir) {
		for _, name := range someNames(dir) {
			if other := strings.Map(otherCase, name); other != name {
				return byPath(filepath.Join(dir, name)).isSame(byPath(filepath.Join(dir, other)))
			}
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

func someNames(dir string) []string {
	const enough = 100
	folder, err := os.OpenFile(dir, folderFlags, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(enough)
	return names
}

func otherCase(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
		return r ^ ('a' - 'A')
	}
	return r
}
