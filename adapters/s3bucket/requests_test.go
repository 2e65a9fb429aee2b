package s3bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aptriever/tests/rig"
)

// A witness is a server that keeps the requests it got.
type witness struct {
	url  string
	mu   sync.Mutex
	seen []*http.Request
}

func newWitness(t *testing.T, answer http.HandlerFunc) *witness {
	w := &witness{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		w.seen = append(w.seen, r)
		w.mu.Unlock()
		_, _ = io.Copy(io.Discard, r.Body)
		out.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		answer(out, r)
	}))
	t.Cleanup(server.Close)
	w.url = server.URL
	return w
}

func (w *witness) bucket(t *testing.T) *Bucket { return open(t, "s3://fleet?endpoint="+w.url) }

func (w *witness) requests() []*http.Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.seen)
}

func agree(http.ResponseWriter, *http.Request) {}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestEachCallIsOneTry(t *testing.T) {
	server := newWitness(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "busy", http.StatusServiceUnavailable) })
	b := server.bucket(t)
	eachCallFails(t, b, "busy")
	if got, want := len(server.requests()), len(calls(t, b)); got != want {
		t.Errorf("%d calls made %d requests", want, got)
	}
}

func TestCallsRunAtOnceOnKeptConnections(t *testing.T) {
	var calling sync.WaitGroup
	rounds := make(chan *sync.WaitGroup, connections)
	server := newWitness(t, func(http.ResponseWriter, *http.Request) {
		round := <-rounds
		round.Done()
		round.Wait()
	})
	b := server.bucket(t)
	for range 2 {
		var round sync.WaitGroup
		round.Add(connections)
		for range connections {
			rounds <- &round
			calling.Go(func() { get(t, b, some) })
		}
		calling.Wait()
	}
	requests, sources := server.requests(), map[string]bool{}
	for _, r := range requests {
		sources[r.RemoteAddr] = true
	}
	if len(requests) != 2*connections || len(sources) != connections || !strings.HasSuffix(requests[0].UserAgent(), " aptriever/1.0") {
		t.Errorf("%d requests on %d connections, from %s", len(requests), len(sources), requests[0].UserAgent())
	}
}

func TestAnUploadInPartsEndsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := newWitness(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("uploads") {
			_, _ = io.WriteString(w, "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>")
			return
		}
		cancel()
		hang(w, r)
	})
	err := calls(t, server.bucket(t))["Put in parts"](ctx)
	if !errors.Is(err, context.Canceled) || len(server.requests()) != 2 {
		t.Errorf("got %v after %d requests", err, len(server.requests()))
	}
}

func TestCredentialsComeFromTheFirstSourceThatHasThem(t *testing.T) {
	server := newWitness(t, agree)
	role := newWitness(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"AccessKeyId": "role", "SecretAccessKey": "s", "Expiration": %q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	})
	signsAs := func(key string) {
		t.Helper()
		b := server.bucket(t)
		get(t, b, some)
		get(t, b, some)
		requests := server.requests()
		if got := requests[len(requests)-1].Header.Get("Authorization"); !strings.Contains(got, "Credential="+key+"/") {
			t.Errorf("got %q, want the key %s", got, key)
		}
	}
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", role.url)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", rig.TempFile(t, "credentials", []byte("[default]\naws_access_key_id=file\naws_secret_access_key=s\n")))
	t.Setenv("AWS_ACCESS_KEY_ID", "environment")
	signsAs("environment")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	signsAs("file")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", t.TempDir()+"/absent")
	signsAs("role")
	if asked := len(role.requests()); asked != 1 {
		t.Errorf("the role was asked for %d times", asked)
	}
}

func TestCallsDoNotWaitForAHungRoleOnceCancelled(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", newWitness(t, hang).url)
	eachCallCanBeCancelled(t, newWitness(t, agree).bucket(t))
}

func TestWithoutCredentialsNobodyIsAsked(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_CONFIG_FILE", t.TempDir()+"/absent")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", t.TempDir()+"/absent")
	b := newWitness(t, agree).bucket(t)
	b.transport.DialContext = func(_ context.Context, _, address string) (net.Conn, error) {
		t.Errorf("dialled %s", address)
		return nil, errors.ErrUnsupported
	}
	eachCallFails(t, b, "no credentials")
}
