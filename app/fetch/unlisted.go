package fetch

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"aptriever/app/records"
	"aptriever/domain/digest"
	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/route"
	"aptriever/domain/span"
	"aptriever/ports"
)

const (
	receiptFolder = "receipts"
	// mostUnlisted is ten for each of a thousand clients, as apt shows no more of these. Each has a goroutine.
	mostUnlisted = 10_000
)

var errTooManyUnlisted = pool.Failf(pool.Busy, "more than the limit of %d unlisted downloads are queued", mostUnlisted)

// Unlisted is a file whose size nothing gives. It comes whole from one mirror.
type Unlisted struct {
	Canvass
	Path   route.Path
	Digest digest.Digest // what its name promises, if anything
}

// A receipt says what a mirror last sent for a path, so that it can confirm it.
type receipt struct {
	Version
	Space  string        `json:"space,omitempty"`
	Digest digest.Digest `json:"digest"`
}

func (r *receipt) key() ports.Key { return ports.Key{Space: r.Space, Digest: r.Digest} }

func (u Unlisted) receiptName() string {
	return receiptFolder + "/" + records.Name(u.ID+"/"+string(u.Path))
}

// A download is the fill of an unlisted file.
type download struct {
	*Fill
	Unlisted
	stream    stream
	receipt   receipt // of the copy in the store
	hasCopy   bool
	confirmed bool
	unframed  bool // only the end of the connection marks the end of the body, as a cut would
	row       event.Fill
}

// Download fetches an unlisted file, or joins its fill. It does not wait for the network.
func (e *Engine) Download(u Unlisted) (*Fill, event.Cache, pool.Failure) {
	key := fillKey{set: u.Set, path: string(u.Path)}
	e.mu.Lock()
	defer e.mu.Unlock()
	if f := e.fills[key]; f != nil && f.join() {
		return f, event.Tail, pool.Failure{}
	} else if e.unlisted >= mostUnlisted {
		return nil, "", errTooManyUnlisted
	}
	ctx, abandon := context.WithCancel(e.group.Context())
	d := &download{Fill: e.newFill(Meta{Size: -1}), Unlisted: u, stream: stream{hash: algorithmFor(u.Digest).New()}}
	d.users, d.abandon, e.fills[key] = 2, abandon, d.Fill
	e.unlisted++
	e.group.Go(func(context.Context) {
		defer abandon()
		failure := d.run(ctx)
		e.Do(func(time.Time) {
			if e.unlisted--; e.fills[key] == d.Fill {
				delete(e.fills, key)
			}
		})
		d.end(failure)
		d.Release()
	})
	return d.Fill, event.Miss, pool.Failure{}
}

// Confirmed reports whether a fill that has ended found its file in the store.
func (f *Fill) Confirmed() bool { return f.draft == nil && !f.failure.Failed() }

func (d *download) run(ctx context.Context) pool.Failure {
	e := d.engine
	began := e.Clock.Now()
	d.hasCopy = e.Receipts.Load(d.receiptName(), &d.receipt) && e.Store.Has(d.receipt.key())
	if d.hasCopy && e.Offline {
		d.confirm()
		return pool.Failure{}
	}
	failure := e.Each(ctx, d.Canvass, func(endpoint *pool.Endpoint) pool.Failure { return d.try(ctx, endpoint) })
	if !d.confirmed && d.row.Received > 0 {
		d.row.Kind, d.row.Time, d.row.Duration = event.KindFill, began, event.MillisOf(e.Clock.Now().Sub(began))
		d.row.Outcome, d.row.Reason, d.row.Size = failure.Outcome(), failure.Detail, max(d.meta.Size, 0)
		d.Label(&d.row.Common, d.Path)
		e.Events.Record(&d.row)
	}
	return failure
}

func (d *download) confirm() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.meta, d.stored, d.confirmed = d.receipt.Meta, d.receipt.key(), true
}

func (d *download) try(ctx context.Context, endpoint *pool.Endpoint) pool.Failure {
	errand := Errand{Source: d.Source, Endpoint: endpoint, Path: string(d.Path), Checked: !d.Digest.IsZero()}
	conditional := d.hasCopy && d.receipt.Mirror == endpoint.Mirror.Shown()
	if conditional {
		errand.Header = Conditional(d.receipt.Validator)
	}
	d.stream.askRest(&errand)
	r, failure := d.engine.Ask(ctx, errand)
	if failure.Failed() {
		return failure
	}
	defer r.Body.Close()
	switch {
	case r.Status == http.StatusNotModified && conditional:
		d.confirm()
		return pool.Failure{}
	case r.Status == http.StatusOK:
		if err := d.begin(r, endpoint.Mirror); err != nil {
			return DiskFailure(err)
		}
	default:
		if failure := d.stream.judgeRest(&errand, r); failure.Failed() {
			return failure
		}
	}
	if err := d.drain(r.Body, endpoint); err != nil {
		return FailureOf(ctx, err)
	}
	return d.commit()
}

// begin starts the file anew.
func (d *download) begin(r *ports.Response, from *pool.Mirror) (err error) {
	d.stream.restart(VersionOf(r, from))
	d.hasCopy, d.unframed = false, r.Unframed
	if had, _ := d.progress(); had > 0 {
		d.discard(span.Set{{To: had}})
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.draft != nil && (d.meta.Size != r.Length || r.Length < 0) {
		return errors.New("the file changed its size between two attempts")
	}
	if d.meta = d.stream.Meta; d.draft == nil {
		d.draft, err = d.engine.Store.Begin(d.Space, r.Length)
	}
	return err
}

// algorithmFor gives the hash that checks a digest, or that names a file which has none.
func algorithmFor(d digest.Digest) digest.Algorithm {
	if d.IsZero() {
		return digest.SHA256
	}
	return d.Algorithm()
}

func (d *download) drain(body io.Reader, from *pool.Endpoint) error {
	d.row.Endpoints = append(d.row.Endpoints, event.Share{Mirror: from.Mirror.Shown(), Seated: "only-source"})
	return d.stream.drain(body, func(p []byte, at int64) error {
		d.row.Received += int64(len(p))
		d.row.Endpoints[len(d.row.Endpoints)-1].Bytes += int64(len(p))
		_, err := d.write(p, at)
		return err
	})
}

// commit stores the file, unless it is a web page that nothing vouches for: a login page answers any path.
func (d *download) commit() pool.Failure {
	r := &receipt{Version: d.stream.Version, Space: d.Space, Digest: algorithmFor(d.Digest).FromBytes(d.stream.hash.Sum(nil))}
	r.Size = d.stream.at
	if !d.Digest.IsZero() && r.Digest != d.Digest || d.Digest.IsZero() && d.Anyone && r.Size == 0 {
		d.stream.Validator = pool.Validator{}
		return errDigest
	}
	d.mu.Lock()
	d.meta = r.Meta
	d.mu.Unlock()
	if d.Digest.IsZero() && (r.Size == 0 || d.unframed || strings.HasPrefix(r.Type, "text/html")) {
		return pool.Failure{}
	}
	if d.draft.Commit(r.Digest) == nil {
		d.stored = r.key()
		d.engine.Receipts.Save(d.receiptName(), r)
	}
	return pool.Failure{}
}

// Receipt finds where the store has the last copy of an unlisted file.
func (e *Engine) Receipt(source *Source, p route.Path) (ports.Key, bool) {
	var r receipt
	found := e.Receipts.Load(Unlisted{Source: source, Path: p}.receiptName(), &r)
	return r.key(), found
}

// TidyReceipts deletes the receipts of files that have left the store.
func (e *Engine) TidyReceipts(ctx context.Context) {
	for _, name := range e.Receipts.List(receiptFolder) {
		if r := (receipt{}); ctx.Err() == nil && records.IsName(name) && e.Receipts.Load(name, &r) && !e.Store.Has(r.key()) {
			e.Receipts.Delete(name)
		}
	}
}
