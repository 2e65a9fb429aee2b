package e2e_test

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/tests/rig"
)

// An upgrade is a run from one generation to the next, which can be made again and again.
type upgrade struct {
	*follower
	saved         string // the folder before it
	before, after rig.Tree
	takes         time.Duration
}

func newUpgrade(f *follower) *upgrade {
	u := &upgrade{follower: f, saved: f.dir + ".saved", before: f.tree()}
	u.copyFolder(f.dir, u.saved)
	f.advance(100 * kB)
	began := time.Now()
	f.sync().OK()
	u.after, u.takes = f.tree(), time.Since(began)
	return u
}

func (u *upgrade) copyFolder(from, to string) {
	sure(u.t, os.RemoveAll(to))
	expectSuccess(u.t, rig.Run(u.t, "cp", "-a", from, to), "")
}

// A trigger arranges for fire to be called at some moment of a run, and gives what undoes that.
type trigger func(fire func()) (disarm func())

// kill makes the run with a trigger, and reports whether that came in time.
func (u *upgrade) kill(when string, arm trigger) (killed bool) {
	u.copyFolder(u.saved, u.dir)
	started := make(chan struct{})
	var job *rig.Job
	disarm := arm(func() {
		<-started
		job.Signal(syscall.SIGKILL)
	})
	job = u.start()
	close(started)
	result := job.Wait()
	if disarm(); result.Exit > 0 {
		u.t.Fatalf("a run to be killed %s failed:\n%s", when, result.Output)
	}
	u.expectWhole("killed " + when)
	if o := u.sync(); o.Exit != 0 {
		u.t.Fatalf("after a kill %s, the next run failed:\n%s", when, o.Output)
	}
	same := func(a, b rig.TreeFile) bool { return a.Data == b.Data && a.Modified.Equal(b.Modified) }
	if got := u.tree(); !maps.EqualFunc(got, u.after, same) {
		u.t.Fatalf("after a kill %s, the next run left %.20v\nwant %.20v", when, got, u.after)
	}
	return result.Exit != 0
}

// expectWhole checks that each file is of one generation or the other, and that the manifest's is all there.
func (u *upgrade) expectWhole(when string) {
	got := u.tree()
	for name, file := range got {
		if file.Data == "" || file.Data != u.before[name].Data && file.Data != u.after[name].Data {
			u.t.Fatalf("%s, %s holds %d bytes of neither generation", when, name, len(file.Data))
		}
	}
	listed := u.after
	if got[u.manifest].Data == u.before[u.manifest].Data {
		listed = u.before
	}
	for name, file := range listed {
		_, stays := u.after[name]
		if _, exists := got[name]; stays && !exists || u.manifest != "" && got[name].Data != file.Data {
			u.t.Fatalf("%s, %s is missing or of the other generation: %q", when, name, got.Names())
		}
	}
}

// killAtEach goes on until a run has fewer steps.
func (u *upgrade) killAtEach(step string, at func(n int64) trigger) {
	n := int64(1)
	for u.kill(fmt.Sprint("at ", step, " ", n), at(n)) {
		n++
	}
	if n < 4 {
		u.t.Errorf("the run ended before its %s %d", step, n)
	}
}

// atAnswer counts each request, and each piece of an answer after the first.
func (u *upgrade) atAnswer(n int64) trigger {
	return func(fire func()) func() {
		var seen atomic.Int64
		step := func() {
			if seen.Add(1) == n {
				fire()
			}
		}
		u.server.Behave(func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
			step()
			next(&steppingWriter{ResponseWriter: w, step: step}, r)
		})
		return func() { u.server.Behave() }
	}
}

type steppingWriter struct {
	http.ResponseWriter
	step    func()
	written int
}

func (w *steppingWriter) Write(p []byte) (int, error) {
	if w.written > 10*kB {
		w.step()
	}
	w.written += len(p)
	return w.ResponseWriter.Write(p)
}

// atChange counts the renames into the replica's folders and its state, and the removals of files.
func (u *upgrade) atChange(n int64) trigger {
	return func(fire func()) func() {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		sure(u.t, err)
		events, done := os.NewFile(uintptr(fd), "inotify"), make(chan struct{})
		sure(u.t, filepath.WalkDir(u.dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			if slices.Contains([]string{"drafts", "scratch"}, entry.Name()) {
				return fs.SkipDir
			}
			_, err = unix.InotifyAddWatch(fd, path, unix.IN_MOVED_TO|unix.IN_DELETE)
			return err
		}))
		go func() {
			defer close(done)
			if awaitChanges(events, n) {
				fire()
			}
		}()
		return func() {
			sure(u.t, events.Close())
			<-done
		}
	}
}

func awaitChanges(events *os.File, n int64) bool {
	for buffer := make([]byte, 4096); n > 0; {
		length, err := events.Read(buffer)
		if err != nil {
			return false
		}
		for rest := buffer[:length]; len(rest) > 0; n-- {
			rest = rest[unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(rest[unix.SizeofInotifyEvent-4:]):]
		}
	}
	return true
}

func TestASyncKilledAtEachAnswerEndsTheSame(t *testing.T) {
	eachKind(t, func(_ *testing.T, f *follower) {
		u := newUpgrade(f)
		u.killAtEach("answer", u.atAnswer)
	})
}

func TestASyncKilledAtEachChangeEndsTheSame(t *testing.T) {
	eachKind(t, func(_ *testing.T, f *follower) {
		u := newUpgrade(f)
		u.killAtEach("change", u.atChange)
	})
}

func TestAFirstSyncKilledAtAnyMomentEndsTheSame(t *testing.T) {
	each(t, followers, func(t *testing.T, follow func(*testing.T) *follower) {
		f := follow(t)
		sure(t, os.Mkdir(f.dir, 0o755))
		u := newUpgrade(f)
		for range 5 {
			moment := rand.N(u.takes)
			u.kill(fmt.Sprint("after ", moment), func(fire func()) func() {
				timer := time.AfterFunc(moment, fire)
				return func() { timer.Stop() }
			})
		}
	})
}

func TestAKilledSyncResumesALargeFile(t *testing.T) {
	eachKind(t, func(t *testing.T, f *follower) {
		const size = 4 * MB
		f.advance(size)
		f.server.Behave(rig.Throttle(MB))
		job := f.start()
		rig.Eventually(t, "most has come", func() bool { return f.server.Requests(f.added).Bytes() > size*2/3 })
		job.Signal(syscall.SIGKILL)
		f.server.Forget()
		f.expectCaughtUp()
		if again := f.server.Requests(f.added); again.Bytes() > size*5/6 {
			t.Errorf("%d of %d bytes were fetched after the kill: %v", again.Bytes(), size, again)
		}
		if modified := f.tree()[f.added].Modified; time.Since(modified) < time.Hour {
			t.Errorf("its time is %v, and not upstream's", modified)
		}
	})
}
