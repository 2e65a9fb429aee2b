package serve

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"strconv"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/route"
	"aptriever/ports"
)

// tunnelTime is how long a tunnel may take to connect: longer than apt waits.
const tunnelTime = 40 * time.Second

func (r *reply) refuse(status int, reason string) ports.Answer {
	if status == http.StatusForbidden && isForwarded(r.asked.Header) {
		reason += " (a forwarded request is never taken as local)"
	}
	r.row.Reason = reason
	return ports.Answer{Status: status, Text: "aptriever: " + reason}
}

func (r *reply) fail(f pool.Failure) ports.Answer {
	reason := f.Error()
	if f.Cause == pool.Missing && f != fetch.ErrOffline {
		reason = "no mirror has this file: " + reason
	}
	if a := r.request.Archive; f.Cause == pool.Denied && a != nil && !a.Source().Discreet && a.Source().Space != "" {
		reason += " to the login from auth_file"
	}
	answer := r.refuse(f.HTTPStatus(), reason)
	answer.Header = http.Header{}
	if f.Cause == pool.Denied && f.Challenge != "" {
		answer.Header.Set("WWW-Authenticate", f.Challenge)
	}
	if f.RetryAfter > 0 {
		answer.Header.Set("Retry-After", seconds(f.RetryAfter))
	}
	return answer
}

func seconds(d time.Duration) string { return strconv.FormatInt(int64(d/time.Second), 10) }

func (r *reply) release(ctx context.Context, suite route.Path, allowed bool) ports.Answer {
	release, failure := r.request.Release(ctx, suite, freshnessOf(r.asked.Header))
	switch {
	case failure.Cause == pool.Broken && !r.request.Origin.Official():
		// A listed mirror's word must not count for other clients, but this one may have it, as it would going direct.
		r.atTurn = r.relay
		return ports.Answer{}
	case failure.Failed():
		return r.fail(failure)
	case !allowed && !release.Parses:
		return r.unproved()
	}
	r.row.Cache = release.Cache
	answer := r.deliver(release.File)
	if release.Cache == event.Reuse || release.Cache == event.Stale {
		answer.Header = http.Header{"Age": {seconds(release.Age)}}
	}
	return answer
}

func (r *reply) open(ctx context.Context) ports.Answer {
	patience := r.Engine.K.VerifyFirst
	// A part of a file has no tail to hold back. With If-Range, a growing file is sent whole.
	if r.asked.Header["Range"] != nil && r.asked.Header["If-Range"] == nil {
		patience = -1
	}
	file, failure := r.ticket.Open(ctx, patience)
	if failure.Failed() {
		return r.fail(failure)
	}
	r.row.Cache, r.row.Prefetched = r.ticket.Cache, r.ticket.Prefetched
	if r.row.Cache != event.Bypass {
		r.row.Cache = cmp.Or(r.target.Followed, r.row.Cache)
	}
	return r.deliver(file)
}

// relay passes on what cannot be a file of a repository.
func (r *reply) relay(ctx context.Context) ports.Answer {
	file, failure := r.openRelay(ctx)
	if failure.Failed() {
		return r.fail(failure)
	}
	return r.deliver(file)
}

func (r *reply) openRelay(ctx context.Context) (fetch.File, pool.Failure) {
	q, path := &r.request, string(r.request.Path)
	if r.target.Folder && path != "" {
		path += "/"
	}
	r.row.Cache = event.Bypass
	canvass := fetch.Canvass{Source: q.Archive.Source(), Origin: q.Origin}
	return r.Engine.Relay(ctx, fetch.Relay{Canvass: canvass, Path: path + r.target.Query})
}

func (r *reply) deliver(file fetch.File) (answer ports.Answer) {
	if file.Type != "" {
		// A stranger's page must not run as one of aptriever's own.
		answer.Header = http.Header{"Content-Type": {file.Type}, "Content-Security-Policy": {"sandbox"}}
	}
	if !file.Growing || file.Size >= 0 && r.row.Cache != event.Bypass {
		answer.Content = &ports.Content{Body: file.Body, Size: file.Size, Modified: file.Modified, ETag: file.ETag, Growing: file.Growing}
		return answer
	}
	answer.Stream = &ports.Stream{Body: file.Body, Length: file.Size}
	if r.row.Cache == event.Bypass && !file.Modified.IsZero() {
		if answer.Header == nil {
			answer.Header = http.Header{}
		}
		answer.Header.Set("Last-Modified", file.Modified.UTC().Format(http.TimeFormat))
	}
	return answer
}

func (r *reply) tunnel(ctx context.Context) ports.Answer {
	host, portText, _ := net.SplitHostPort(r.asked.Target)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || host == "" {
		return r.refuse(http.StatusBadRequest, "the target of CONNECT is not host:port")
	}
	r.row.Archive = host
	if refusal := r.rights.TunnelRefusal(uint16(port)); refusal != "" {
		return r.refuse(http.StatusForbidden, refusal)
	}
	if r.Config.Offline {
		return r.refuse(http.StatusForbidden, "tunnels are refused while aptriever is set to be offline")
	}
	dialing, cancel := context.WithTimeoutCause(ctx, tunnelTime, pool.Failf(pool.Silent, "no connection after %s", tunnelTime))
	defer cancel()
	conn, err := r.Engine.Upstream.Tunnel(dialing, r.asked.Target, r.rights.Reach)
	if err == nil {
		r.row.Cache = event.Bypass
		return ports.Answer{Tunnel: conn}
	}
	failure := fetch.FailureOf(dialing, err)
	if failure.Cause == pool.Forbidden {
		failure.Detail += "; the operator can name a private network in allow_origins"
	}
	return r.fail(failure)
}
