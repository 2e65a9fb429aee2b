package httpfront

import (
	"context"
	"net/http"

	"aptriever/ports"
)

// A refusal is the front's own reply, to what the application never hears of.
type refusal struct {
	status int
	cause  string
}

func malformed(cause string) *refusal {
	return &refusal{http.StatusBadRequest, "malformed request: " + cause}
}

// refuse takes the method, if it is known, as not even the refusal of a HEAD has a body.
func refuse(method string, r *refusal) *turn {
	return &turn{Method: method, last: true, reply: r}
}

func (*refusal) Ready() bool            { return true }
func (*refusal) Done(int, int64, error) {}

func (r *refusal) Await(context.Context) ports.Answer {
	return ports.Answer{Status: r.status, Text: r.cause}
}
