//go:build !linux

package draftfile

import "os"

// reserve is Linux's alone. Elsewhere a full disk shows at a write.
func reserve(*os.File, int64) error { return nil }

// StartSync leaves all to Sync.
func (File) StartSync() {}
