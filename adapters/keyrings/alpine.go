package keyrings

import (
	"encoding/pem"
	"io/fs"
	"maps"
	"path"
)

// Alpine gives Alpine's public keys in PEM form, by the file name that a signature cites.
// root is the system's root directory. Its key replaces a shipped one of the same name.
func Alpine(root fs.FS) map[string][]byte {
	keys := readPEMs(shipped, "shipped/alpine")
	maps.Copy(keys, readPEMs(root, "etc/apk/keys"))
	return keys
}

// readPEMs passes over whatever is no public key. Most systems have no such folder.
func readPEMs(files fs.FS, folder string) map[string][]byte {
	keys := map[string][]byte{}
	entries, _ := fs.ReadDir(files, folder)
	for _, entry := range entries {
		data, _ := fs.ReadFile(files, path.Join(folder, entry.Name()))
		if block, _ := pem.Decode(data); block != nil && block.Type == "PUBLIC KEY" {
			keys[entry.Name()] = data
		}
	}
	return keys
}
