package tomlconfig

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// path gives an absolute path, or "" for an empty one.
func (l *loader) path(v value) (string, error) {
	path, err := text(v)
	if err != nil || path == "" {
		return "", err
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		if l.getenv("HOME") == "" {
			return "", v.errorf("starts with ~, but HOME is not set")
		}
		path = l.getenv("HOME") + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(v.dir, path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", v.errorf("%v", err)
	}
	return path, nil
}

func (l *loader) folder(v value) (string, error) {
	path, err := l.folderOrNone(v)
	if err == nil && path == "" {
		return "", v.errorf("must name a folder")
	}
	return path, err
}

func (l *loader) folderOrNone(v value) (string, error) {
	path, err := l.path(v)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return "", v.errorf("%s is a file, not a folder", quote(path))
	}
	return path, err
}

func (l *loader) readableFile(v value) (string, error) {
	path, err := l.path(v)
	if err != nil || path == "" {
		return "", err
	}
	if err := tryReading(path); err != nil {
		return "", v.unreadable(path, err)
	}
	return path, nil
}

func (v value) unreadable(path string, err error) error {
	return v.errorf("cannot read %s: %v", quote(path), cause(err))
}

func tryReading(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.ReadAll(io.LimitReader(file, 1)) // a folder opens, but does not read
	return err
}

// fillFolders gives the places that the operator did not name their defaults.
func (l *loader) fillFolders() error {
	c := &l.config
	c.StateDir = cmp.Or(c.StateDir, l.systemdFolder("STATE_DIRECTORY"), l.userFolder("XDG_STATE_HOME", ".local/state"),
		"/var/lib/aptriever")
	_, named := l.given["cache_dir"]
	if c.Space.Keep = !named || c.CacheDir != ""; !c.Space.Keep {
		c.CacheDir = filepath.Join(c.StateDir, "spool")
	}
	c.CacheDir = cmp.Or(c.CacheDir, l.systemdFolder("CACHE_DIRECTORY"), l.userFolder("XDG_CACHE_HOME", ".cache"),
		"/var/cache/aptriever")
	if _, given := l.given["events_path"]; !given {
		c.EventsPath = filepath.Join(cmp.Or(l.systemdFolder("LOGS_DIRECTORY"), c.StateDir), "events.jsonl")
	}
	return nil
}

// systemdFolder takes the first, as a unit may have several.
func (l *loader) systemdFolder(variable string) string {
	first, _, _ := strings.Cut(l.getenv(variable), ":")
	return first
}

// userFolder ignores a relative path in the variable, as the XDG specification asks.
func (l *loader) userFolder(variable, inHome string) string {
	for _, base := range []string{l.getenv(variable), filepath.Join(l.getenv("HOME"), inHome)} {
		if filepath.IsAbs(base) {
			return filepath.Join(base, "aptriever")
		}
	}
	return ""
}
