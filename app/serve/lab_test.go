package serve_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"aptriever/adapters/decompress"
	"aptriever/adapters/diskrecords"
	"aptriever/adapters/diskstore"
	"aptriever/adapters/httpmirror"
	"aptriever/adapters/sysclock"
	"aptriever/adapters/sysdns"
	"aptriever/app/archive"
	"aptriever/app/fetch"
	"aptriever/app/keeper"
	"aptriever/app/records"
	"aptriever/app/replicate"
	"aptriever/app/serve"
	"aptriever/domain/address"
	"aptriever/domain/config"
	"aptriever/domain/event"
	"aptriever/domain/space"
	"aptriever/domain/span"
	"aptriever/domain/tuning"
	"aptriever/ports"
	"aptriever/tests/rig"
)

// grace is unlike any other wait, so that the lab's clock can tell it.
const grace = 77 * time.Hour

// A lab is a server with no front, whose archive "debian" has one mirror on loopback.
type lab struct {
	*serve.Server
	sysclock.Clock
	ports.Store
	t        *testing.T
	repo     *rig.Repo
	mirror   *rig.Mirror
	diskFull atomic.Bool

	mu     sync.Mutex
	graces []func()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newLab(t *testing.T, packages ...rig.Package) *lab {
	store, log, k := must(diskstore.Open(t.TempDir())), slog.New(slog.DiscardHandler), tuning.Default()
	t.Cleanup(store.Close)
	k.Grace = grace
	l := &lab{t: t, Store: store, repo: rig.NewRepo(t, rig.Layout{}, packages...)}
	l.mirror = rig.NewMirror(t, l.repo)
	c := &config.Config{
		Mode: config.LAN, Redirects: true, Space: space.Policy{Keep: true, MaxBytes: 1 << 30, HighWater: 100},
		Archives: []config.Archive{{Name: "debian", Mirrors: []*url.URL{must(url.Parse(l.mirror.URL()))}}},
	}
	notes := must(diskrecords.Open(t.TempDir()))
	book, upstream := records.New(notes, log), httpmirror.New(httpmirror.Options{}, sysdns.New(), l)
	engine := fetch.New(fetch.Parts{
		K: k, Clock: l, Resolver: sysdns.New(), Network: l, Upstream: upstream, Events: l, Store: keeper.New(l, c.Space, l, log), Receipts: book,
	})
	archives := archive.NewRegistry(archive.Parts{Config: c, Engine: engine, State: book, Notes: notes, Decompress: decompress.Open, Log: log})
	for _, end := range []func(){book.Close, upstream.Close, engine.Close, archives.Close} {
		t.Cleanup(end)
	}
	l.Server = serve.New(serve.Parts{Config: c, Engine: engine, Archives: archives, Replicas: replicate.Keep(replicate.Keeping{Config: c}),
		IsKey: func([]byte) bool { return false }})
	return l
}

func (*lab) Site() address.Site { return address.Site{} }
func (*lab) Record(event.Event) {}

func (l *lab) Resume(key ports.Key, size int64) (ports.Draft, span.Set, error) {
	if l.diskFull.Load() {
		return nil, nil, syscall.ENOSPC
	}
	return l.Store.Resume(key, size)
}

// AfterFunc leaves the end of a list's grace to the test.
func (l *lab) AfterFunc(d time.Duration, f func()) func() bool {
	if d != grace {
		return l.Clock.AfterFunc(d, f)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.graces = append(l.graces, f)
	return func() bool { return false }
}

func (l *lab) connect(client string) ports.Session { return l.Connect(netip.MustParseAddr(client)) }

// An answer is what a client got.
type answer struct {
	ports.Answer
	body []byte
}

// get asks as apt does.
func (l *lab) get(s ports.Session, target string) answer {
	reply := s.Expect(ports.Request{Method: http.MethodGet, Target: target, Header: http.Header{"User-Agent": {"Debian APT-HTTP/1.3 (2.6.1)"}}})
	a := answer{Answer: reply.Await(l.t.Context())}
	var body io.ReadCloser
	if a.Content != nil {
		body = a.Content.Body
	} else if a.Stream != nil {
		body = a.Stream.Body
	}
	if body != nil {
		a.Status, a.body = http.StatusOK, must(io.ReadAll(body))
		_ = body.Close()
	}
	reply.Done(a.Status, int64(len(a.body)), nil)
	return a
}

// follow is get with its redirects.
func (l *lab) follow(s ports.Session, target string) answer {
	a := l.get(s, target)
	if a.Status == http.StatusFound {
		return l.follow(s, a.Header.Get("Location"))
	}
	return a
}

func (l *lab) update() {
	s := l.connect("127.0.0.1")
	defer s.Close()
	for _, name := range []string{"InRelease", "main/binary-amd64/Packages.gz"} {
		if a := l.follow(s, "/debian/dists/stable/"+name); a.Status != http.StatusOK {
			l.t.Fatalf("%s: %d, %s", name, a.Status, a.Text)
		}
	}
}

func (l *lab) queued() int { return l.Status(netip.Addr{}).Queued }
