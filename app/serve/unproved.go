package serve

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"

	"aptriever/app/fetch"
	"aptriever/domain/access"
	"aptriever/domain/catalog"
	"aptriever/domain/route"
	"aptriever/ports"
)

// The most that passes from outside a repository.
const (
	largestKey  = 1 << 20
	largestNote = 32 << 20 // a changelog, or a release upgrader
)

// seekProof handles a request from outside every root that has proved itself.
func (r *reply) seekProof(ctx context.Context) {
	_, _, isIndex := catalog.SplitIndex(r.request.Path)
	switch {
	case r.isFile() && isIndex:
		r.atTurn = r.proveByIndex
	case r.isFile() && r.request.TryProof(ctx):
		if rest := r.claim(); rest != nil {
			rest(ctx)
		}
	case catalog.IsPackage(r.request.Path):
		r.answer = r.unproved()
	default:
		r.atTurn = r.smallThing
	}
}

func (r *reply) unproved() ports.Answer { return r.outside("this") }

func (r *reply) tooLarge(limit int64) ports.Answer {
	return r.outside(fmt.Sprintf("this is larger than the limit of %d MiB, and", limit>>20))
}

func (r *reply) outside(subject string) ports.Answer {
	r.row.Cache = ""
	return r.refuse(http.StatusNotFound, subject+" is not in a package repository that has shown its release file or an index. "+
		"Run apt update through aptriever first; or the operator can set proxy_everything = true")
}

func (r *reply) proveByIndex(ctx context.Context) ports.Answer {
	r.request.Head = false
	r.ticket = r.request.AwaitClaim(ctx)
	file, failure := r.ticket.Open(ctx, -1)
	if failure.Failed() {
		return r.fail(failure)
	}
	if file.Growing || !r.request.ProveBy(ctx, file) {
		_ = file.Body.Close()
		return r.unproved()
	}
	r.row.Cache = r.ticket.Cache
	return r.deliver(file)
}

// smallThing passes on a distribution's upgrader, or anybody's public key, changelog or list of mirrors.
func (r *reply) smallThing(ctx context.Context) ports.Answer {
	trusted, limit := route.OriginOf(r.request.Origin.URL).OfDistribution(), int64(largestKey)
	if trusted {
		limit = largestNote
	}
	file, failure := r.openRelay(ctx)
	if failure.Failed() {
		return r.fail(failure)
	}
	if trusted && file.Size >= 0 && file.Size <= limit {
		return r.deliver(file)
	}
	defer file.Body.Close()
	if file.Size > limit {
		return r.tooLarge(limit)
	}
	body, err := io.ReadAll(io.LimitReader(file.Body, limit+1))
	switch {
	case err != nil:
		return r.fail(fetch.FailureOf(ctx, err))
	case int64(len(body)) > limit:
		return r.tooLarge(limit)
	case !trusted && !r.IsKey(body) && !access.ForApt(body):
		return r.unproved()
	}
	return ports.Answer{Stream: &ports.Stream{Body: io.NopCloser(bytes.NewReader(body)), Length: int64(len(body))}}
}
