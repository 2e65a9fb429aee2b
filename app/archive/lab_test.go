package archive_test

import (
	"cmp"
	"io"
	"log/slog"
	"net/netip"
	"net/url"
	"sync/atomic"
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
	"aptriever/domain/address"
	"aptriever/domain/config"
	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/domain/space"
	"aptriever/domain/tuning"
	"aptriever/tests/rig"
)

// A lab is a registry with one on-demand origin on loopback, and a clock that can be put forward or stopped.
type lab struct {
	*archive.Registry
	sysclock.Clock
	t       *testing.T
	repo    *rig.Repo
	mirror  *rig.Mirror
	stopped time.Time
	ahead   atomic.Int64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newLab(t *testing.T, layout rig.Layout, packages ...rig.Package) *lab {
	l := &lab{t: t, repo: rig.NewRepo(t, layout, packages...)}
	l.mirror = rig.NewMirror(t, l.repo)
	store, notes, log := must(diskstore.Open(t.TempDir())), must(diskrecords.Open(t.TempDir())), slog.New(slog.DiscardHandler)
	book, upstream := records.New(notes, log), httpmirror.New(httpmirror.Options{}, sysdns.New(), l)
	engine := fetch.New(fetch.Parts{
		K: tuning.Default(), Clock: l, Resolver: sysdns.New(), Network: l, Upstream: upstream, Events: l, Receipts: book,
		Store: keeper.New(store, space.Policy{Keep: true, MaxBytes: 1 << 30, HighWater: 100}, l, log),
	})
	// One configured archive, which nobody asks for, keeps the pools away.
	c := &config.Config{Archives: []config.Archive{{Name: "unused", Mirrors: []*url.URL{{Scheme: "http", Host: "unused.example"}}}}}
	l.Registry = archive.NewRegistry(archive.Parts{Config: c, Engine: engine, State: book, Notes: notes, Decompress: decompress.Open, Log: log})
	for _, end := range []func(){store.Close, book.Close, upstream.Close, engine.Close, l.Close} {
		t.Cleanup(end)
	}
	return l
}

func (l *lab) Now() time.Time {
	return cmp.Or(l.stopped, time.Now()).Add(time.Duration(l.ahead.Load()))
}
func (*lab) Site() address.Site { return address.Site{} }
func (*lab) Record(event.Event) {}

// get fetches a path under the repository's root, on a new connection.
func (l *lab) get(login, name string) ([]byte, pool.Failure) {
	ctx, now, list := l.t.Context(), l.Now(), l.Engine.NewClient(netip.Addr{})
	defer list.Leave()
	rt, _ := l.Route(must(route.Parse(l.mirror.URL()+"/"+name)), archive.Caller{Reach: address.Operator, Login: login}, now)
	if failure := l.Resolve(ctx, &rt); failure.Failed() {
		return nil, failure
	}
	client := &archive.Client{Addr: netip.IPv6Loopback()}
	r := &archive.Request{Client: client, Archive: rt.Archive, Origin: rt.Origin, Path: rt.Path, Turn: list.Next(), At: now, Since: now, Pipelines: true}
	if suite, ok := release.PathOf(r.Path); ok {
		answer, failure := r.Release(ctx, suite, archive.Freshness{})
		return read(answer.File, failure)
	}
	ticket := r.AwaitClaim(ctx)
	defer ticket.Close(false)
	return read(ticket.Open(ctx, -1))
}

func read(file fetch.File, failure pool.Failure) ([]byte, pool.Failure) {
	if failure.Failed() {
		return nil, failure
	}
	defer file.Body.Close()
	return must(io.ReadAll(file.Body)), failure
}

// expect checks that each path gives what the repository has there now.
func (l *lab) expect(login string, names ...string) {
	l.t.Helper()
	for _, name := range names {
		if got, failure := l.get(login, name); failure.Failed() || string(got) != string(l.repo.Current().File(name)) {
			l.t.Fatalf("%s is not the repository's: %d bytes, %s", name, len(got), failure.Detail)
		}
	}
}
