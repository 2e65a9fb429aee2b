package disktree

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// renameat2 is replaced by tests, for the file systems that lack it.
var renameat2 = unix.Renameat2

func renameExclusive(from, to place) error {
	return renameat2(from.folder, from.base, to.folder, to.base, unix.RENAME_NOREPLACE)
}

func exchange(one, two place) error {
	return renameat2(one.folder, one.base, two.folder, two.base, unix.RENAME_EXCHANGE)
}

// boot is different after each start of the machine.
func boot() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
}

func syncFileSystem(fd int) error { return unix.Syncfs(fd) }
