package archive

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

// mostMisses ends a loan: the lender has moved on from that release, or has yet to reach it.
const mostMisses = 4

// A loan lets one release of an on-demand origin have its files from a mirror set.
type loan struct {
	lender atomic.Pointer[Archive] // nil: none, or none yet
	sought atomic.Bool
	misses atomic.Int32
}

// lender gives the archive whose mirrors serve the files of a release, or nil.
func (a *Archive) lender(body *release.Body) *Archive {
	if !a.public {
		return nil
	}
	a.mu.Lock()
	l := a.loans[body]
	a.mu.Unlock()
	if l == nil || l.misses.Load() >= mostMisses {
		return nil
	}
	return l.lender.Load()
}

func (a *Archive) missedLoan(body *release.Body) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if l := a.loans[body]; l != nil {
		l.misses.Add(1)
	}
}

// seekLoan looks for a mirror set whose keyring verifies a release, and whose own release has the same origin and label.
func (a *Archive) seekLoan(p route.Path, body *release.Body) {
	root, suite := release.SuiteOf(p)
	if !a.public || suite == "" {
		return
	}
	l := a.loanFor(body)
	inLender, _ := p.Under(root)
	for _, lender := range a.lendersFor(p, body, l) {
		// The election tells whether the lender is in step, and has its lines open by the time that indexes are wanted.
		el, _ := lender.elect(inLender, lender.seed)
		lender.tend(a.Engine.Clock.Now())
		a.group.Go(func(ctx context.Context) {
			if own := el.await(ctx).Body; own != nil && own.Release != nil && own.SameSource(body.Release) {
				l.lender.CompareAndSwap(nil, lender)
			}
		})
	}
}

func (a *Archive) loanFor(body *release.Body) *loan {
	known := a.known()
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.loans, func(b *release.Body, _ *loan) bool { return !known.Knows(b) })
	if a.loans[body] == nil {
		a.loans[body] = &loan{}
	}
	return a.loans[body]
}

// lendersFor gives the archives that have to be asked. It settles the loan if one is known to qualify.
func (a *Archive) lendersFor(p route.Path, body *release.Body, l *loan) (lenders []*Archive) {
	if l.lender.Load() != nil || l.sought.Swap(true) {
		return nil
	}
	for _, lender := range a.named {
		if !lender.lends(a) {
			continue
		}
		if trust, _ := trustOf(lender.keyring, p, body.File, body.Signature); trust != release.Verified {
			continue
		}
		histories := lender.known().Histories()
		if slices.ContainsFunc(histories, func(h *release.History) bool { return h.Held().SameSource(body.Release) }) {
			l.lender.Store(lender)
			return []*Archive{lender}
		}
		lenders = append(lenders, lender)
	}
	return lenders
}

// lends reports whether a's mirrors may see what a borrower's clients install: never in the clear if they asked in secret.
func (a *Archive) lends(borrower *Archive) (lends bool) {
	a.Engine.Do(func(time.Time) {
		lends = a.keyring != nil && a.source.Space == "" && (a.set().Secure() || !borrower.set().Secure())
	})
	return lends
}

// lend gives a borrower's file as a has it. Its mirrors owe nothing for a release that is not theirs.
func (a *Archive) lend(file fetch.Listed, suite route.Path) fetch.Listed {
	root, _ := release.SuiteOf(suite)
	file.Path, _ = file.Path.Under(root)
	file.Source, file.Origin, file.Changes = a.source, a.seed, true
	return file
}

func (a *Archive) holds(suite route.Path, body *release.Body) bool {
	root, _ := release.SuiteOf(suite)
	p, _ := suite.Under(root)
	h := a.known().History(p)
	return h != nil && h.Body(body.Digest) != nil
}
