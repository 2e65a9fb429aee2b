package draftfile

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// reserve takes a file's room on the disk without changing its length. Some file systems cannot, which is no error.
func reserve(file *os.File, size int64) error {
	var err error = unix.ENOSPC
	if mayFit(file, size) {
		err = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size)
	}
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return &fs.PathError{Op: "reserve", Path: file.Name(), Err: err}
	}
	return nil
}

// mayFit spares the disk a reservation that fails: ext4 then keeps all that it could get, and every other write fails too.
func mayFit(file *os.File, size int64) bool {
	disk, diskErr := Disk(file.Name())
	info, statErr := file.Stat()
	return diskErr != nil || statErr != nil || disk.Size == 0 || size-Allocated(info) <= disk.Free
}

// StartSync has the disk begin to write the file, and does not wait. Sync still says how that went.
func (f File) StartSync() { _ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) }
