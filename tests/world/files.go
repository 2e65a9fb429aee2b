package world

import (
	"os"
	"path/filepath"
)

// writeFile writes a file and the folders above it.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func writeFiles(root string, files map[string][]byte) error {
	for name, data := range files {
		if err := writeFile(filepath.Join(root, name), data); err != nil {
			return err
		}
	}
	return nil
}
