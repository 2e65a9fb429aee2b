package httpmirror

import (
	"time"

	"aptriever/ports"
)

// An exchange is a request on its way through one line or, with redirects, several.
type exchange struct {
	upstream *Upstream
	result   chan result // holds the one result until it is awaited
	release  func() bool // stops watching the context

	// Guarded by the upstream's mutex.
	request
	line    *line
	body    *body // set with a result that is an answer
	awaited bool
	over    bool // failed or withdrawn
}

type result struct {
	response  *ports.Response
	roundTrip time.Duration
	err       error
}

// Await implements ports.Exchange.
func (x *exchange) Await() (*ports.Response, error) {
	x.upstream.mu.Lock()
	x.awaited = true
	if x.line != nil {
		x.line.reportObstruction()
	}
	x.upstream.mu.Unlock()
	result := <-x.result
	return result.response, result.err
}

func (x *exchange) fail(err error) { x.finish(result{err: x.explain(err)}) }

// finish gives a result that has no body, unless there has been a result.
func (x *exchange) finish(r result) {
	if !x.over && x.body == nil {
		x.release()
		x.result <- r
	}
	x.over = true
}

func (x *exchange) withdraw(cause error) {
	x.upstream.mu.Lock()
	b, wasOver := x.body, x.over
	x.fail(cause)
	if b == nil && !wasOver {
		x.line.withdraw(x)
	}
	x.upstream.mu.Unlock()
	if b != nil {
		b.abandon(cause)
	}
}
