package limits_test

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/tests/rig"
)

// besideATenth runs a job at two sizes, whose costs can then be compared.
func besideATenth(b *testing.B, size int, job func(b *testing.B, size int)) {
	for _, size := range []int{size / 10, size} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { job(b, size) })
	}
}

// coldAndWarm measures some work twice on one daemon.
func (s *site) coldAndWarm(prepare func(*testing.B) (work func())) {
	for _, name := range []string{"cold", "warm"} {
		s.b.Run(name, func(b *testing.B) { s.measure(b, prepare(b)) })
	}
}

func BenchmarkLargeFile(b *testing.B) {
	besideATenth(b, 5_000_000_000, func(b *testing.B, size int) {
		s := newSite(b, rig.Config{CacheMaxBytes: 2 * size})
		want := digestOf(b, io.NewSectionReader(offsets{}, 0, int64(size)))
		s.publish(packages, fmt.Appendf(nil, "Filename: %s\nSize: %d\nSHA256: %s\n", debPath(0), size, want))(asApt)
		s.mirror.Behave(func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(offsets{}, 0, int64(size)))
		})
		s.coldAndWarm(func(b *testing.B) func() {
			return func() {
				if got := digestOf(b, rig.Open(b, http.MethodGet, s.url(debPath(0))).Body); got != want {
					b.Errorf("the file's digest is %s", got)
				}
			}
		})
	})
}

// offsets is an endless file of zeros, in which each block begins with its own offset.
type offsets struct{}

func (offsets) ReadAt(p []byte, at int64) (int, error) {
	const block = 4096
	clear(p)
	for start := at - at%block; start < at+int64(len(p)); start += block {
		mark := binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(start))
		copy(p[max(0, start-at):], mark[min(8, max(0, at-start)):])
	}
	return len(p), nil
}

func digestOf(b *testing.B, r io.Reader) string {
	sum := sha256.New()
	_, err := io.CopyBuffer(sum, r, make([]byte, 1<<20))
	must(b, err)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// BenchmarkLargeIndex takes an update to its first package. For a client that is not apt, dependencies are read too.
func BenchmarkLargeIndex(b *testing.B) {
	besideATenth(b, 600_000, func(b *testing.B, count int) {
		index := zstdOf(b, func(w io.Writer) { writeLikeDebian(b, w, count) })
		for _, client := range []struct{ name, agent string }{{"apt", asApt}, {"script", asScript}} {
			b.Run(client.name, func(b *testing.B) {
				s := newSite(b, rig.Config{})
				update := s.publish(packages+".zst", index)
				s.measure(b, func() {
					update(client.agent)
					must(b, s.listed(debPath(count-1)))
				})
			})
		}
	})
}

// writeLikeDebian writes stanzas with the fields and the length of those in Debian's main index.
func writeLikeDebian(b *testing.B, to io.Writer, count int) {
	w, random := bufio.NewWriter(to), rand.New(rand.NewPCG(1, 1))
	for i := range count {
		fmt.Fprintf(w, "Package: p%d\nVersion: 1\nInstalled-Size: 100\nMaintainer: Team <team@lists.example>\nArchitecture: amd64\nDepends: libc6 (>= 2.36)", i)
		for range 5 {
			fmt.Fprintf(w, ", p%d (>= 1)", random.IntN(i+1))
		}
		fmt.Fprintf(w, "\n%s\nSection: libs\nPriority: optional\nMD5sum: %016x%016x\n%s",
			padded("Description: ", 400, ""), random.Uint64(), random.Uint64(), stanza(i))
	}
	must(b, w.Flush())
}

func BenchmarkLargeInstall(b *testing.B) {
	besideATenth(b, 5000, func(b *testing.B, count int) {
		repo := rig.NewRepo(b, rig.Layout{}, rig.Packages("p", count, 50_000)...)
		s := siteOf(b, repo, rig.Config{})
		s.coldAndWarm(func(b *testing.B) func() { return s.install(b, repo) })
	})
}

// BenchmarkInstallPastTheDescriptors queues more downloads than the daemon may have open files.
func BenchmarkInstallPastTheDescriptors(b *testing.B) {
	repo := rig.NewRepo(b, rig.Layout{}, rig.Packages("p", 2000, 50_000)...)
	s := siteOf(b, repo, rig.Config{})
	s.limit(b, unix.RLIMIT_NOFILE, 1024)
	s.mirror.Behave(rig.Throttle(20_000_000))
	s.measure(b, s.install(b, repo))
}

// install gives a new machine's download of all packages, each of which apt checks.
func (s *site) install(b *testing.B, repo *rig.Repo) func() {
	apt := rig.NewApt(b, repo.Sources(s.url(""))).Set("APT::Cache-Start", "50000000")
	apt.Update()
	return func() {
		if result := apt.Start(append([]string{"install", "--download-only", "--yes", "-qq"}, rig.Names(repo.Current().Packages)...)...).Wait(); result.Exit != 0 {
			b.Fatalf("apt-get exited with %d:\n%.2000s", result.Exit, result.Output)
		}
	}
}
