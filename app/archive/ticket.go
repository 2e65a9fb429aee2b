package archive

import (
	"context"
	"time"

	"aptriever/app/background"
	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/ports"
)

// syncPause is how long a request waits for mirrors that have a release but not yet its index.
const syncPause = time.Second

// A Ticket is a client's claim on one file, from when it asks until it has been answered. It must be closed.
type Ticket struct {
	*Request
	Cache      event.Cache
	Prefetched bool // and this is its first use
	Later      bool // the client is to read it after its small files

	finding   catalog.Finding
	attempts  []fetch.Listed // the first is the current one
	file      fetch.File     // at hand, if it has a Body
	fill      *fetch.Fill
	failure   pool.Failure
	rechecked bool
}

// Claim gives a ticket. If it takes waiting, Claim also gives that, to be done before the ticket is used.
// Otherwise a file that is not in the store has started to come.
func (r *Request) Claim() (*Ticket, func(context.Context)) {
	t := &Ticket{Request: r, finding: r.locate()}
	if r.doubts(&t.finding) {
		return t, func(ctx context.Context) {
			t.finding = r.search(ctx, t.finding)
			t.begin()
		}
	}
	store := r.Archive.Engine.Store
	if t.openStored() && !r.Follows && store.Suspect(r.Client.Addr, t.key(), r.At) {
		// The client has asked again for what it was just sent. If the file is wrong, it is fetched anew.
		_ = t.file.Body.Close()
		t.file = fetch.File{}
		return t, func(context.Context) {
			store.Heal(t.key())
			t.begin()
		}
	}
	t.start()
	return t, nil
}

// AwaitClaim is Claim with its waiting done.
func (r *Request) AwaitClaim(ctx context.Context) *Ticket {
	t, waiting := r.Claim()
	if waiting != nil {
		waiting(ctx)
	}
	return t
}

func (t *Ticket) begin() {
	t.openStored()
	t.start()
}

func (t *Ticket) key() ports.Key { return t.Archive.key(t.finding.Digest) }

func (t *Ticket) openStored() bool {
	f, store := &t.finding, t.Archive.Engine.Store
	if f.Digest.IsZero() {
		return false
	}
	blob, err := store.Open(t.key())
	if err != nil {
		return false
	}
	if f.Listed() && blob.Size != f.Size {
		_ = blob.Close()
		store.Heal(t.key()) // the index may be the one that is wrong
		return false
	}
	f.Size = blob.Size
	t.file, t.Cache = fetch.File{Meta: fetch.MetaOf(f.Listing), Body: blob.File}, event.Hit
	return true
}

// start sets the file coming, unless it is at hand.
func (t *Ticket) start() {
	a, f := t.Archive, &t.finding
	switch {
	case t.file.Body != nil:
	case f.Listed() && t.Head && f.File == nil && !a.Engine.Offline:
		t.file, t.Cache = fetch.InMemory(nil, fetch.Meta{}), event.Miss
		t.file.Meta = fetch.MetaOf(f.Listing)
	case f.Listed():
		a.tend(t.At)
		if t.Later = t.Redirectable && f.File == nil && f.Size >= a.Engine.K.LaterFrom; t.Later {
			t.Turn = t.Turn.Later()
		}
		t.attempts = a.attempts(f, t.Origin)
		t.want(t.Turn)
	case t.Head && !a.Engine.Offline:
		t.Cache = event.Bypass
	default:
		a.tend(t.At)
		t.guessReleases()
		t.fill, t.Cache, t.failure = a.Engine.Download(fetch.Unlisted{Canvass: t.canvass(), Path: t.Path, Digest: f.Digest})
	}
	if f.File != nil {
		t.readPassing(f.Body, f.File)
	}
	if f.Listed() {
		t.learn()
	}
}

func (t *Ticket) want(turn fetch.Turn) {
	t.fill, t.Cache, t.failure = t.Archive.Engine.Want(t.attempts[0], turn)
}

// canvass says who may supply the file whole.
func (t *Ticket) canvass() fetch.Canvass {
	f := &t.finding
	choice := pool.Choice{Origin: t.Origin, Arch: catalog.Arch(t.Path), Anyone: !f.Digest.IsZero() || catalog.IsPackage(t.Path)}
	if f.Suite != nil {
		choice.First = f.Suite.Reference
	}
	return fetch.Canvass{Source: t.Archive.source, Choice: choice}
}

// Ready reports whether Open would not wait.
func (t *Ticket) Ready() bool { return t.file.Body != nil }

// Cold reports whether the file is a listed one that is on its way.
func (t *Ticket) Cold() bool {
	return t.fill != nil && t.finding.Listed() && t.Cache != event.Hit
}

// Open gives the file: verified if that takes no longer than patience, and else growing. Negative patience has no end.
func (t *Ticket) Open(ctx context.Context, patience time.Duration) (fetch.File, pool.Failure) {
	if t.failure == fetch.ErrNoRoom {
		t.want(t.Turn.Now())
	}
	for t.file.Body == nil {
		if t.Cache == event.Bypass {
			return t.relay(ctx)
		}
		if t.fill != nil {
			t.follow(ctx, patience)
		}
		if t.failure.Failed() && (ctx.Err() != nil || !t.recover(ctx)) {
			return fetch.File{}, t.failure
		}
	}
	file := t.file
	t.file, t.Prefetched = fetch.File{}, t.Archive.claimPrefetched(t.key())
	return file, pool.Failure{}
}

func (t *Ticket) follow(ctx context.Context, patience time.Duration) {
	if patience < 0 {
		t.file, t.failure = t.fill.Verified(ctx)
	} else {
		t.file, t.failure = t.fill.Follow(ctx, patience)
	}
	if background.Done(t.fill.Done()) && !t.finding.Listed() && t.fill.Confirmed() {
		t.Cache = event.Hit
	}
	t.fill.Release()
	t.fill = nil
}

// relay passes the file through, past the store.
func (t *Ticket) relay(ctx context.Context) (fetch.File, pool.Failure) {
	t.Cache = event.Bypass
	changes := len(t.attempts) > 0 && t.attempts[len(t.attempts)-1].Changes
	return t.Archive.Engine.Relay(ctx, fetch.Relay{Canvass: t.canvass(), Path: string(t.Path), Listing: t.finding.Listing, Changes: changes})
}

// recover tries another way after a failure, and reports whether there was one.
func (t *Ticket) recover(ctx context.Context) bool {
	a, cause := t.Archive, t.failure.Cause
	switch {
	case cause == pool.Local:
		t.file, t.failure = t.relay(ctx)
		return !t.failure.Failed()
	case len(t.attempts) > 1 && (t.attempts[0].Source != a.source || cause != pool.Silent && cause != pool.Stalled):
		if t.attempts[0].Source != a.source {
			a.missedLoan(t.finding.Body)
		}
		t.attempts = t.attempts[1:]
		t.want(t.Turn.Now())
		return true
	case cause == pool.Wrong && t.finding.Listed() && !t.rechecked:
		return t.recheck(ctx)
	}
	return false
}

// recheck looks for the reason that no mirror has the listed bytes: the archive may have been published anew.
func (t *Ticket) recheck(ctx context.Context) bool {
	a, old := t.Archive, t.finding
	t.rechecked = true
	a.confirm(ctx, append(old.Doubted, old.Suite.Path), t.Origin)
	t.Turn.Read(t.key())
	t.finding = t.search(ctx, t.locate())
	if t.finding.Digest == old.Digest {
		h := a.known().History(old.Suite.Path)
		if current := old.File != nil && h != nil && h.Held() == old.Body; !current || !background.Sleep(ctx, a.Engine.Clock, syncPause) {
			return false
		}
	}
	t.Turn, t.failure, t.attempts = t.Turn.Now(), pool.Failure{}, nil
	t.begin()
	return true
}

// Close ends the claim. If the client is coming back for the file, it stays in the store for it.
func (t *Ticket) Close(comingBack bool) {
	if t.file.Body != nil {
		_ = t.file.Body.Close()
	}
	if t.fill != nil {
		t.fill.Release()
	}
	if !comingBack {
		t.Turn.Read(t.key())
	}
}
