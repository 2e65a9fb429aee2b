package endure_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aptriever/tests/rig"
)

const archive = "lab"

// A site is a repository that may be published anew, its mirrors, and a daemon.
type site struct {
	t       *testing.T
	repo    *rig.Repo
	mirrors []*rig.Mirror
	daemon  *rig.Daemon
	host    string
	tally   tally
	// machines is how many addresses the clients have.
	machines int64

	mu          sync.Mutex
	generations map[string]*rig.Generation // by their release
}

// newSite has a number of mirrors, each of which sends so many bytes a second.
func newSite(t *testing.T, config rig.Config, packages []rig.Package, mirrors, rate int) *site {
	t.Helper()
	// Each generation is dated two days after the last, and none may be in the future.
	repo := rig.NewRepo(t, rig.Layout{ByHash: true, Date: time.Now().AddDate(-10, 0, 0)})
	s := &site{t: t, repo: repo, machines: 1 << 16, generations: map[string]*rig.Generation{}}
	s.publish(packages...)
	var urls []string
	for i := range mirrors {
		s.mirrors = append(s.mirrors, rig.NewMirror(t, repo, rig.Throttle(rate)))
		urls = append(urls, s.mirrors[i].URL())
	}
	config.Mode, config.Archives = "lan", map[string]rig.Archive{archive: repo.Archive(urls...)}
	s.daemon = rig.StartDaemon(t, config)
	s.host = s.daemon.Host
	return s
}

// assorted describes packages whose sizes spread evenly on a logarithmic scale, from 4 kB.
func assorted(n, largest int) []rig.Package {
	packages := rig.Packages("assorted", n, 0)
	for i := range packages {
		packages[i].Size = int(4 * kB * math.Pow(float64(largest)/(4*kB), float64(i)/float64(n-1)))
	}
	return packages
}

func (s *site) publish(packages ...rig.Package) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.repo.Publish(packages...)
	s.generations[string(g.File(s.repo.InSuite("InRelease")))] = g
}

// republish gives a few packages a new version.
func (s *site) republish() {
	packages := some(s.repo.Current().Packages, 3)
	for i := range packages {
		packages[i].Version = fmt.Sprint(time.Now().UnixNano())
	}
	s.publish(packages...)
}

// generationOf gives nil for a release that was never published.
func (s *site) generationOf(release []byte) *rig.Generation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.generations[string(release)]
}

func (s *site) throttle(rate int) {
	for _, m := range s.mirrors {
		m.Behave(rig.Throttle(rate))
	}
}

// fetched gives the bytes of packages that the mirrors have sent since it was last called.
func (s *site) fetched() (bytes int) {
	for _, m := range s.mirrors {
		bytes += m.Requests(".deb").Bytes()
		m.Forget()
	}
	return bytes
}

// verify runs the command of that name, which must find nothing wrong. It gives how many files were right.
func (s *site) verify() int {
	s.t.Helper()
	config := fmt.Appendf(nil, "cache_dir = %q\nstate_dir = %q\n[archives.%s]\nmirrors = [%q]\n",
		s.daemon.Config.CacheDir, s.daemon.Config.StateDir, archive, s.mirrors[0].URL())
	result := rig.Run(s.t, rig.Binary(s.t), "verify", "--json", "--quiet", "--config", rig.TempFile(s.t, "verify.toml", config))
	var report struct{ Kept, Removed struct{ Files int } }
	if err := json.Unmarshal([]byte(result.Output), &report); err != nil || result.Exit != 0 || report.Removed.Files > 0 {
		s.t.Errorf("verify exited with %d: %s", result.Exit, result.Output)
	}
	return report.Kept.Files
}

// expectService has a new client get everything at the first try.
func (s *site) expectService() {
	s.t.Helper()
	if err := s.newClient().upgrade(s.t.Context(), math.MaxInt); err != nil {
		s.t.Errorf("a new client failed: %v", err)
	}
}

// expectNoWrongByte holds even for answers that were cut, as long as no mirror lies.
func (s *site) expectNoWrongByte() {
	s.t.Helper()
	if n := s.tally.spoiled.Load(); n > 0 {
		s.t.Errorf("%d answers had wrong bytes before they were cut", n)
	}
}

// some picks up to n at random.
func some[T any](all []T, n int) []T {
	picked := slices.Clone(all)
	rand.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	return picked[:min(n, len(picked))]
}

var complaint = regexp.MustCompile(`(?m)^.*level=(WARN|ERROR).*\n`)

// complaints gives what the daemon has logged for its operator to act on.
func (s *site) complaints() string {
	return strings.Join(complaint.FindAllString(s.daemon.Log(), -1), "")
}
