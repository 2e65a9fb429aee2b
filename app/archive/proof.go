package archive

import (
	"context"
	"io"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/catalog"
	"aptriever/domain/route"
)

// renewProof spares a write for each election.
const renewProof = 24 * time.Hour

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
	paths := catalog.GuessReleases(r.Path, r.Agent)
	for _, h := range r.Archive.known().Histories() {
		paths = append(paths, h.Path)
	}
	r.Archive.confirm(ctx, paths, r.Origin)
	return r.Proved()
}

// ProveBy lets an index prove a root that has no release. It leaves the file at its start.
func (r *Request) ProveBy(ctx context.Context, index fetch.File) bool {
	_, ending, _ := catalog.SplitIndex(r.Path)
	_, packages, err := r.Archive.scan(ctx, ending, index.Body)
	if _, seekErr := index.Body.Seek(0, io.SeekStart); err != nil || seekErr != nil || packages == 0 {
		return false
	}
	r.Archive.prove(r.Path)
	return true
}
