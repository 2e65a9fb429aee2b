package serve

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"aptriever/app/archive"
	"aptriever/app/background"
	"aptriever/domain/access"
	"aptriever/domain/event"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/ports"
)

// longestAgent bounds what a client writes into an event.
const longestAgent = 200

// A reply is one request, from when it is read until it has been answered.
//
// Whatever can be done before its turn is begun at once: in Expect if it takes no waiting, and else in
// a goroutine. That leaves an answer, a ticket to open at its turn, or some other work for then.
type reply struct {
	*session
	asked   ports.Request
	rights  access.Rights
	target  route.Target
	request archive.Request
	row     event.Request

	prepared <-chan struct{} // nil: nothing was left to a goroutine
	giveUp   context.CancelFunc

	answer ports.Answer
	ticket *archive.Ticket
	atTurn func(context.Context) ports.Answer
}

func newReply(s *session, asked ports.Request, now time.Time) *reply {
	agent := field(asked.Header, "User-Agent")
	r := &reply{session: s, asked: asked, rights: s.rights, row: event.Request{
		Common: event.Common{Kind: event.KindRequest, Time: now},
		Client: s.address, UserAgent: agent[:min(len(agent), longestAgent)], Method: asked.Method[:min(len(asked.Method), 16)],
	}}
	switch {
	case r.rights.Refusal != "":
		r.answer = r.refuse(http.StatusForbidden, r.rights.Refusal)
	case asked.Method == http.MethodConnect:
		r.atTurn = r.tunnel
	case asked.Method == http.MethodGet || asked.Method == http.MethodHead:
		r.begin()
	default:
		r.answer = r.refuse(http.StatusMethodNotAllowed, "only GET, HEAD and CONNECT are answered")
		r.answer.Header = http.Header{"Allow": {"GET, HEAD, CONNECT"}}
	}
	return r
}

func (r *reply) begin() {
	var err error
	if r.target, err = route.Parse(r.asked.Target); err != nil {
		r.answer = r.refuse(http.StatusBadRequest, err.Error())
		return
	}
	follows := r.target.Followed != ""
	r.request = archive.Request{
		Client: &r.client, Turn: r.turn(follows), Agent: r.row.UserAgent, At: r.row.Time, Since: r.since,
		Follows: follows, Head: r.asked.Method == http.MethodHead,
	}
	// apt would lose a password that is written in its source line.
	r.request.Redirectable = r.Config.Redirects && !follows && !r.request.Head && r.login() == "" && isApt(r.row.UserAgent)
	r.request.Pipelines = isApt(r.row.UserAgent) || strings.HasPrefix(r.row.UserAgent, "aptriever/")
	if rest := r.route(); rest != nil {
		r.later(rest)
	}
}

func (r *reply) login() string { return field(r.asked.Header, "Authorization") }

// route sends the target on its way. It does what takes no waiting, and gives what does, if anything.
func (r *reply) route() func(context.Context) {
	if r.fromReplica() {
		return nil
	}
	switch rt, found := r.Archives.Route(r.target, archive.Caller{Reach: r.rights.Reach, Login: r.login()}, r.row.Time); {
	case !found:
		r.answer = r.elsewhere()
		return nil
	case rt.Archive == nil:
		return func(ctx context.Context) { r.resolve(ctx, rt) }
	default:
		return r.dispatch(rt)
	}
}

// elsewhere answers a path that is in no archive.
func (r *reply) elsewhere() ports.Answer {
	switch first, _, _ := strings.Cut(string(r.target.Path), "/"); first {
	case "", "-", "metrics", "healthz", "favicon.ico", "robots.txt":
		return ports.Answer{Page: true}
	}
	return r.refuse(http.StatusNotFound, "there is no archive of that name. A path starts with one of "+
		strings.Join(r.Archives.Names(), ", ")+", or with an origin: /host.example/path or /https://host.example/path")
}

func (r *reply) later(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	prepared := make(chan struct{})
	r.prepared, r.giveUp = prepared, cancel
	go func() {
		defer close(prepared)
		work(ctx)
	}()
}

func (r *reply) resolve(ctx context.Context, rt archive.Route) {
	var rest func(context.Context)
	switch failure := r.Archives.Resolve(ctx, &rt); {
	case failure == archive.ErrSelf && r.target.Origin != (route.Origin{}):
		// A client that has this daemon as its proxy may have it as a source too.
		r.target.Origin = route.Origin{}
		rest = r.route()
	case failure.Failed():
		r.row.Archive = rt.Host()
		r.answer = r.fail(failure)
	default:
		rest = r.dispatch(rt)
	}
	if rest != nil {
		rest(ctx)
	}
}

// dispatch does what takes no waiting, and gives what does, if anything.
func (r *reply) dispatch(rt archive.Route) func(context.Context) {
	q := &r.request
	q.Archive, q.Origin, q.Path = rt.Archive, rt.Origin, rt.Path
	rt.Archive.Source().Label(&r.row.Common, rt.Path)
	allowed := r.rights.Anything || q.Proved()
	switch suite, isRelease := release.PathOf(q.Path); {
	case r.isFile() && isRelease:
		return func(ctx context.Context) { r.answer = r.release(ctx, suite, allowed) }
	case !allowed:
		return r.seekProof
	}
	return r.claim()
}

// isFile reports whether the target can be a file of a repository, which has neither a query nor a slash at its end.
func (r *reply) isFile() bool {
	return r.target.Query == "" && !r.target.Folder && r.request.Path != ""
}

func (r *reply) claim() (waiting func(context.Context)) {
	if !r.isFile() {
		r.atTurn = r.relay
		return nil
	}
	r.ticket, waiting = r.request.Claim()
	return waiting
}

// Ready implements ports.Reply.
func (r *reply) Ready() bool {
	if r.prepared != nil && !background.Done(r.prepared) {
		return false
	}
	return r.atTurn == nil && (r.ticket == nil || r.ticket.Ready() || r.redirects())
}

// Await implements ports.Reply.
func (r *reply) Await(ctx context.Context) ports.Answer {
	switch {
	case r.prepared != nil && !background.Await(ctx, r.prepared):
		return ports.Answer{}
	case r.atTurn != nil:
		return r.atTurn(ctx)
	case r.ticket == nil:
		return r.answer
	case r.redirects():
		r.redirected.Store(true)
		location := route.Redirect(r.asked.Target, r.ticket.Cache, r.ticket.Later)
		return ports.Answer{Status: http.StatusFound, Header: http.Header{"Location": {location}}}
	}
	return r.open(ctx)
}

// redirects reports whether the client is sent to ask again, which makes apt show its next request.
func (r *reply) redirects() bool {
	return (r.request.Redirectable || r.target.Again) && r.ticket.Cold()
}

// Done implements ports.Reply.
func (r *reply) Done(status int, bodyBytes int64, err error) {
	if r.prepared != nil {
		r.giveUp()
		<-r.prepared
	}
	if r.ticket != nil {
		r.ticket.Close(status == http.StatusFound || status == 0 || err != nil)
	}
	if r.answer.Page {
		return
	}
	row := r.row
	row.Status, row.Bytes, row.Duration = status, bodyBytes, event.MillisOf(r.Engine.Clock.Now().Sub(row.Time))
	switch row.Outcome = event.OK; {
	case status == 0:
		row.Outcome, row.Reason = event.Abandoned, ""
	case err != nil:
		row.Outcome, row.Reason = event.Failed, cmp.Or(row.Reason, err.Error())
	case status >= http.StatusBadRequest:
		row.Outcome = event.Failed
	}
	r.record(r.client.Addr, &row)
}
