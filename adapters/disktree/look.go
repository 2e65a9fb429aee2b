package disktree

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"aptriever/domain/replica"
)

// A looker keeps the last folder open, so that most names of a sorted list cost one system call.
type looker struct {
	mu     sync.Mutex
	isOpen bool
	folder replica.Name
	fd     int
}

func (l *looker) look(t tree, name replica.Name) replica.Local {
	l.mu.Lock()
	defer l.mu.Unlock()
	if folder := name.Dir(); !l.isOpen || folder != l.folder {
		fd, err := t.enter(folder, 0)
		if err != nil {
			return replica.Local{Obstacle: ignoreMissing(err)}
		}
		l.close()
		l.isOpen, l.folder, l.fd = true, folder, fd
	}
	return place{l.fd, name.Base()}.look(name)
}

// forget is for when the folder may have lost its name.
func (l *looker) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.close()
}

func (l *looker) close() {
	if l.isOpen {
		_ = unix.Close(l.fd)
		l.isOpen = false
	}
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
