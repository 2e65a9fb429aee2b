package draftfile

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"

	"aptriever/domain/space"
)

// blockSize is the unit of a file's allocated blocks.
const blockSize = 512

// Allocated is the room that a file takes, which for a draft is not its length.
func Allocated(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Blocks * blockSize
	}
	return info.Size()
}

// Disk describes the file system of a path. It leaves out the blocks that are reserved for root, as df does.
func Disk(path string) (space.Disk, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return space.Disk{}, &fs.PathError{Op: "statfs", Path: path, Err: err}
	}
	bytes := func(blocks uint64) int64 { return int64(float64(blocks) * float64(stat.Bsize)) }
	return space.Disk{Size: bytes(stat.Blocks - stat.Bfree + stat.Bavail), Free: bytes(stat.Bavail)}, nil
}
