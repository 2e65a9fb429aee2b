package fetch

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"aptriever/domain/pool"
	"aptriever/ports"
)

var (
	errShutdown = pool.Failf(pool.Withdrawn, "aptriever is shutting down")
	errLeft     = pool.Failf(pool.Withdrawn, "no longer wanted")
	errDigest   = pool.Failf(pool.Wrong, "the mirror sent bytes that do not match the file's digest")
	// ErrOffline is the failure of whatever would need a mirror while offline is set.
	ErrOffline = pool.Failf(pool.Missing, "it is not in the cache, and aptriever is set to be offline")
)

// failureOf classifies a port's error. If the scheduler cancelled ctx, its reason is the failure.
func failureOf(ctx context.Context, err error, otherwise pool.Cause) (failure pool.Failure) {
	switch {
	case err == nil, errors.As(err, &failure), errors.As(context.Cause(ctx), &failure):
		return failure
	case ctx.Err() != nil:
		return errLeft
	case errors.Is(err, ports.ErrForbidden), errors.Is(err, ports.ErrLeadsOut):
		otherwise = pool.Forbidden
	case errors.Is(err, ports.ErrUnreachable):
		otherwise = pool.Silent
	case errors.Is(err, ports.ErrNoSuchHost):
		otherwise = pool.Unresolved
	}
	return pool.Failure{Cause: otherwise, Detail: err.Error()}
}

// FailureOf classifies an error from reading an answer.
func FailureOf(ctx context.Context, err error) pool.Failure { return failureOf(ctx, err, pool.Broken) }

// DiskFailure classifies an error from writing or reading a draft.
func DiskFailure(err error) pool.Failure {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // where the cache lies is no client's business
	}
	return pool.Failf(pool.Local, "the disk cannot hold the file: %v", err)
}

func statusFailure(r *ports.Response, now time.Time) pool.Failure {
	switch r.Status {
	case http.StatusOK, http.StatusPartialContent, http.StatusNotModified:
		return pool.Failure{}
	}
	failure := pool.StatusFailure(r.Status)
	failure.Challenge = strings.Join(r.Header.Values("WWW-Authenticate"), ", ")
	after := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		failure.RetryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		failure.RetryAfter = max(0, at.Sub(now))
	}
	return failure
}
