package endure_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"aptriever/tests/rig"
)

const (
	volumeSize = 96 * MiB
	// The kernel's EXT4_IOC_SHUTDOWN, and its flag for writing nothing more, not even the journal.
	ext4Shutdown   = 0x8004587d
	ext4NoLogFlush = 2
)

// A volume is a real file system of the trial's own, for both of the daemon's folders.
type volume struct {
	t     *testing.T
	dir   string
	image string // of an ext4 one
}

func newVolume(t *testing.T) *volume {
	v := &volume{t: t, dir: t.TempDir()}
	t.Cleanup(v.unmount)
	return v
}

func newTmpfs(t *testing.T) *volume {
	t.Helper()
	v := newVolume(t)
	v.run("mount", "-t", "tmpfs", "-o", fmt.Sprintf("size=%d,nr_inodes=2000", volumeSize), "tmpfs", v.dir)
	return v
}

func newExt4(t *testing.T) *volume {
	t.Helper()
	v := newVolume(t)
	v.image = filepath.Join(t.TempDir(), "image")
	v.run("mkfs.ext4", "-q", "-b", "4096", v.image, fmt.Sprint(volumeSize/4096))
	v.mount()
	return v
}

func (v *volume) config() rig.Config {
	return rig.Config{CacheDir: v.dir + "/cache", StateDir: v.dir + "/state"}
}

// mount has ext4 at its most careless: names and sizes reach the disk every second, with no regard for the data.
func (v *volume) mount() {
	v.t.Helper()
	v.run("mount", "-o", "loop,data=writeback,noauto_da_alloc,commit=1", v.image, v.dir)
}

func (v *volume) unmount() {
	v.t.Helper()
	v.run("umount", "--lazy", v.dir)
}

// cutPower drops all that has not reached the disk. From then on, reads and writes fail with EIO.
func (v *volume) cutPower() {
	v.t.Helper()
	dir, err := os.Open(v.dir)
	sure(v.t, err)
	defer dir.Close()
	sure(v.t, unix.IoctlSetPointerInt(int(dir.Fd()), ext4Shutdown, ext4NoLogFlush))
}

// abort is what ext4 does on an error under errors=remount-ro.
func (v *volume) abort() { v.remount("abort") }

func (v *volume) remount(option string) {
	v.t.Helper()
	v.run("mount", "-o", "remount,"+option, v.dir)
}

// revive mounts what is on the disk. It takes a copy, as the dead file system lasts while anybody has a file of it open.
func (v *volume) revive() {
	v.t.Helper()
	v.unmount()
	dead := v.image
	v.image = filepath.Join(v.t.TempDir(), "image")
	v.run("cp", dead, v.image)
	sure(v.t, os.Remove(dead))
	v.mount()
}

// fillBlocks takes all free space, and takes it again when it is called again.
func (v *volume) fillBlocks() {
	for chunk := make([]byte, 64<<10); v.addBallast(chunk); {
		continue
	}
}

func (v *volume) fillInodes() {
	for v.addBallast(nil) {
		continue
	}
}

func (v *volume) addBallast(data []byte) bool {
	_ = os.Mkdir(v.dir+"/ballast", 0o700) // it may be there
	file, err := os.CreateTemp(v.dir+"/ballast", "")
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = file.Write(data)
	return err == nil
}

func (v *volume) dropBallast() { sure(v.t, os.RemoveAll(v.dir+"/ballast")) }

func (v *volume) run(program string, args ...string) {
	v.t.Helper()
	if result := rig.Run(v.t, program, args...); result.Exit != 0 {
		v.t.Fatalf("%s %q: %s", program, args, result.Output)
	}
}
