package world

import (
	"os"
	"path/filepath"
	"time"
)

// writeFile writes a file and the folders above it.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// writeDated sets the file's time too, which is its Last-Modified.
func writeDated(path string, data []byte, modified time.Time) error {
	if err := writeFile(path, data); err != nil {
		return err
	}
	return os.Chtimes(path, modified, modified)
}

func writeFiles(root string, files map[string][]byte) error {
	for name, data := range files {
		if err := writeFile(filepath.Join(root, name), data); err != nil {
			return err
		}
	}
	return nil
}
