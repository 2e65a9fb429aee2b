package fetch

import (
	"net/http"
	"testing"
	"time"

	"aptriever/ports"
)

func TestEveryChallengeIsPassedOn(t *testing.T) {
	r := &ports.Response{Status: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": {"Negotiate", `Basic realm="a"`}}}
	if got := statusFailure(r, time.Time{}).Challenge; got != `Negotiate, Basic realm="a"` {
		t.Errorf("got %q", got)
	}
}
