//go:build !linux

package disktree

import "errors"

// These are Linux's alone. Each caller can do without.

func renameExclusive(_, _ place) error { return errors.ErrUnsupported }

func exchange(_, _ place) error { return errors.ErrUnsupported }

func boot() string { return "" }

func syncFileSystem(int) error { return errors.ErrUnsupported }
