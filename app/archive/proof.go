package archive

import (
	"context"
	"io"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/route"
)

const (
	// renewProof spares a write for each election.
	renewProof = 24 * time.Hour
	// proofRetry keeps a client's every package from costing an origin a dozen guesses.
	proofRetry = 2 * time.Second
)

func (a *Archive) proofRecord() string { return folderOf(a.source.ID) + "/proofs" }

// prove records that a release or an index has parsed.
func (a *Archive) prove(p route.Path) {
	now := a.Engine.Clock.Now()
	a.saving.Lock()
	defer a.saving.Unlock()
	if proofs := *a.proofs.Load(); a.source.Discreet && now.Sub(proofs[p]) > renewProof {
		a.proofs.Store(new(proofs.With(now, p)))
		a.State.Save(a.proofRecord(), a.proofs.Load())
	}
}

// Proved reports whether the path lies in an archive that the operator named, or under a root that has proved itself.
func (r *Request) Proved() bool {
	a, now := r.Archive, r.At
	if !a.source.Discreet {
		return true
	}
	if a.known(); a.Engine.Offline {
		now = time.Time{}
	}
	return a.proofs.Load().Cover(now, r.Path)
}

// TryProof looks for a release above a package, for a client that holds lists from elsewhere.
func (r *Request) TryProof(ctx context.Context) bool {
	if !catalog.IsPackage(r.Path) {
		return false
	}
	a, paths := r.Archive, catalog.GuessReleases(r.Path, r.Agent)
	if r.At.Sub(time.Unix(0, a.unproved.Load())) < proofRetry {
		return false
	}
	if a.sharesReleases() {
		r.catchUp(ctx)
	}
	for _, h := range a.known().Histories() {
		paths = append(paths, h.Path)
	}
	if a.confirm(ctx, paths, r.Origin); !r.Proved() && ctx.Err() == nil {
		a.unproved.Store(a.Engine.Clock.Now().UnixNano())
	}
	return r.Proved()
}

// ProveBy lets an index prove a root that has no release. It leaves the file at its start.
func (r *Request) ProveBy(ctx context.Context, index fetch.File) bool {
	scanned, err := r.Archive.scan(ctx, r.Path, index.Body, false)
	if _, seekErr := index.Body.Seek(0, io.SeekStart); err != nil || seekErr != nil || scanned.Named == 0 {
		return false
	}
	r.Archive.prove(r.Path)
	return true
}
