package fetch_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/adapters/diskrecords"
	"aptriever/adapters/diskstore"
	"aptriever/adapters/sysclock"
	"aptriever/app/background"
	"aptriever/app/fetch"
	"aptriever/app/keeper"
	"aptriever/app/records"
	"aptriever/domain/address"
	"aptriever/domain/digest"
	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/space"
	"aptriever/domain/span"
	"aptriever/domain/tuning"
	"aptriever/ports"
)

// A lab is an engine on a fake clock, with a real store and one mirror that serves one file under every path.
type lab struct {
	*fetch.Engine
	t      *testing.T
	disk   *disk
	mirror *mirror
	source *fetch.Source
	file   []byte
}

func inLab(t *testing.T, size int, test func(*testing.T, *lab)) {
	synctest.Test(t, func(t *testing.T) {
		store, err := diskstore.Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(store.Close)
		l := &lab{t: t, disk: &disk{Store: store}, file: make([]byte, size)}
		_, _ = rand.NewChaCha8([32]byte{}).Read(l.file)
		l.mirror = &mirror{file: bytes.Clone(l.file), opened: make(chan struct{})}
		l.start()
		test(t, l)
	})
}

// start makes a new engine over the same store.
func (l *lab) start() {
	log := slog.New(slog.DiscardHandler)
	notes, err := diskrecords.Open(l.t.TempDir())
	if err != nil {
		l.t.Fatal(err)
	}
	l.Engine = fetch.New(fetch.Parts{
		K: tuning.Default(), Clock: sysclock.Clock{}, Resolver: nowhere{}, Network: nowhere{}, Events: nowhere{}, Upstream: l.mirror,
		Store: keeper.New(l.disk, space.Policy{Keep: true, MaxBytes: 1 << 30, HighWater: 100}, sysclock.Clock{}, log), Receipts: records.New(notes, log),
	})
	l.t.Cleanup(l.Receipts.Close)
	l.t.Cleanup(l.Close)
	l.source = &fetch.Source{Set: l.NewSet("debian", pool.Member{URL: &url.URL{Scheme: "http", Host: "a.example"}, Source: pool.Configured})}
}

func (l *lab) listed() fetch.Listed {
	listing := digest.Listing{Digest: digest.SHA256.Of(l.file), Size: int64(len(l.file))}
	return fetch.Listed{Source: l.source, Origin: l.source.Set.Seed(), Path: "a.deb", Listing: listing}
}

func (l *lab) canvass() fetch.Canvass {
	return fetch.Canvass{Source: l.source, Origin: l.source.Set.Seed()}
}

// want asks for the file as a new client.
func (l *lab) want() (*fetch.Fill, event.Cache) {
	l.t.Helper()
	client := l.NewClient(netip.Addr{})
	fill, cache, failure := l.Want(l.listed(), client.Next().Now())
	if failure.Failed() {
		l.t.Fatal(failure)
	}
	l.t.Cleanup(fill.Release)
	l.t.Cleanup(client.Leave)
	return fill, cache
}

func (l *lab) download() *fetch.Fill {
	l.t.Helper()
	fill, _, failure := l.Download(fetch.Unlisted{Canvass: l.canvass(), Path: "a.img"})
	if failure.Failed() {
		l.t.Fatal(failure)
	}
	return fill
}

// read gives all that a client would get of a file.
func read(file fetch.File, failure pool.Failure) ([]byte, error) {
	if failure.Failed() {
		return nil, failure
	}
	defer file.Body.Close()
	return io.ReadAll(file.Body)
}

func (l *lab) expect(file fetch.File, failure pool.Failure) {
	l.t.Helper()
	if got, err := read(file, failure); err != nil || !bytes.Equal(got, l.file) {
		l.t.Fatalf("got %d bytes that are not the file's %d: %v", len(got), len(l.file), err)
	}
}

type nowhere struct{}

func (nowhere) Lookup(context.Context, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("192.0.2.1")}, nil
}
func (nowhere) Canonical(_ context.Context, host string) (string, error) { return host, nil }
func (nowhere) Site() address.Site                                       { return address.Site{} }
func (nowhere) Record(event.Event)                                       {}

// A disk fails every write once it is full.
type disk struct {
	ports.Store
	full atomic.Bool
}

func (d *disk) Resume(key ports.Key, size int64) (ports.Draft, span.Set, error) {
	inner, have, err := d.Store.Resume(key, size)
	return draft{inner, d}, have, err
}

type draft struct {
	ports.Draft
	disk *disk
}

func (d draft) WriteAt(p []byte, at int64) (int, error) {
	if d.disk.full.Load() {
		return 0, syscall.ENOSPC
	}
	return d.Draft.WriteAt(p, at)
}

// A mirror is a ports.Upstream. Its link drops out at an offset of the file, if it has one, until it is opened.
type mirror struct {
	ports.Upstream
	file    []byte
	dropout int64 // negative: before the first byte
	opened  chan struct{}

	sent     atomic.Int64
	underWay atomic.Int64
}

func (*mirror) Proxied(*url.URL) bool { return false }

func (m *mirror) Dial(ctx context.Context, _ ports.Line) (time.Duration, error) {
	if m.dropout > 0 && m.sent.Load() >= m.dropout && !background.Await(ctx, m.opened) {
		return 0, ctx.Err()
	}
	return 10 * time.Millisecond, nil
}

func (m *mirror) Send(ctx context.Context, request ports.Fetch) ports.Exchange {
	m.underWay.Add(1)
	x := &exchange{mirror: m, left: request.Range, cancelled: ctx.Done(), end: sync.OnceFunc(func() { m.underWay.Add(-1) })}
	size := int64(len(m.file))
	x.response = ports.Response{Status: http.StatusPartialContent, Header: http.Header{}, Total: size, Body: x}
	etag := digest.SHA256.Of(m.file).ETag()
	x.response.Header.Set("ETag", etag)
	if request.Extra.Get("If-None-Match") == etag {
		x.response.Status = http.StatusNotModified
	} else if x.left.Empty() {
		x.response.Status, x.left = http.StatusOK, span.Span{To: size}
	}
	x.response.Offset, x.response.Length = x.left.From, x.left.Len()
	return x
}

type exchange struct {
	*mirror
	response  ports.Response
	left      span.Span
	cancelled <-chan struct{}
	end       func()
}

func (x *exchange) Await() (*ports.Response, error) { return &x.response, nil }

func (x *exchange) Read(p []byte) (int, error) {
	next := x.left
	switch {
	case next.Empty():
		return 0, io.EOF
	case next.From < x.dropout:
		next.To = min(next.To, x.dropout)
	case x.dropout != 0:
		select {
		case <-x.opened:
		case <-x.cancelled:
			return 0, context.Canceled
		}
	}
	n := copy(p, x.file[next.From:next.To])
	x.left.From += int64(n)
	x.sent.Add(int64(n))
	return n, nil
}

func (x *exchange) Close() error {
	x.end()
	return nil
}
