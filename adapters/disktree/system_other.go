//go:build !linux

package disktree

import "errors"

// These are Linux's alone. Each caller has a slower way.

func renameExclusive(_, _ place) error { return errors.ErrUnsupported }

func exchange(_, _ place) error { return errors.ErrUnsupported }

func syncFileSystem(int) error { return errors.ErrUnsupported }
