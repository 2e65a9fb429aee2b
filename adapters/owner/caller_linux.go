package owner

import (
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// AsCaller gives a tree that is opened with the rights of the user who started the process.
func AsCaller(tree fs.FS) fs.FS { return callerFS{tree} }

type callerFS struct{ fs.FS }

// Open changes the rights of one thread, so that others go on writing as the owner.
func (c callerFS) Open(name string) (fs.File, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = syscall.Setfsuid(os.Getuid()) // it never reports a failure
	defer func() { _ = syscall.Setfsuid(os.Geteuid()) }()
	return c.FS.Open(name)
}
