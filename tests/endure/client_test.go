package endure_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"aptriever/tests/rig"
)

// As apt has them.
const (
	pipelineDepth = 10
	silenceLimit  = 30 * time.Second
	aptRetries    = 3
)

// A tally is what all of a site's clients have met.
type tally struct {
	clients, files, bytes atomic.Int64
	retries               atomic.Int64
	spoiled               atomic.Int64 // answers that had wrong bytes, and were cut before their end
}

func (t *tally) String() string {
	return fmt.Sprintf("%d clients, %d files, %d MB compared, %d retries, %d answers cut after wrong bytes",
		t.clients.Load(), t.files.Load(), t.bytes.Load()/MB, t.retries.Load(), t.spoiled.Load())
}

// A client asks as apt does, and compares every byte with what was published. A wrong file fails the trial.
type client struct {
	*site
	from    net.IP
	retries int
	pace    func(ctx context.Context) error // called before each read of a body
}

// A want is a file that a client has yet to get.
type want struct {
	target string
	data   []byte // nil: any release that was published
}

// newClient is on the site's next machine.
func (s *site) newClient() *client {
	n := s.tally.clients.Add(1) % s.machines
	return &client{site: s, from: net.IPv4(127, 1, byte(n>>8), byte(n)), pace: context.Context.Err}
}

// upgrade updates, and downloads up to so many packages.
func (c *client) upgrade(ctx context.Context, packages int) error {
	g, err := c.update(ctx)
	if err != nil {
		return err
	}
	return c.download(ctx, g, some(g.Packages, packages))
}

func (c *client) update(ctx context.Context) (*rig.Generation, error) {
	release, err := c.get(ctx, want{target: targetOf(c.repo.InSuite("InRelease"))})
	if err != nil {
		return nil, err
	}
	g, folder := c.generationOf(release), c.repo.InSuite("main/binary-amd64")
	index := g.File(folder + "/Packages.gz")
	_, err = c.get(ctx, want{targetOf(folder + "/by-hash/SHA256/" + rig.SHA256.Of(index)), index})
	return g, err
}

func (c *client) download(ctx context.Context, g *rig.Generation, packages []rig.Package) error {
	wants := make([]want, len(packages))
	for i, p := range packages {
		wants[i] = want{targetOf(c.repo.Path(p)), g.File(c.repo.Path(p))}
	}
	_, err := c.get(ctx, wants...)
	return err
}

func targetOf(file string) string { return path.Join("/", archive, file) }

// get fetches files, and gives the last.
func (c *client) get(ctx context.Context, wants ...want) ([]byte, error) {
	v := &visit{client: c, wants: wants}
	for failures := 0; ; failures++ {
		before := v.got
		err := v.connect(ctx)
		if v.got > before {
			failures = 0
		}
		if err == nil || failures == c.retries || ctx.Err() != nil {
			return v.last, err
		}
		c.tally.retries.Add(1)
		pause(ctx, time.Second<<failures)
	}
}

// A visit is a list of files, which outlasts a connection.
type visit struct {
	*client
	wants []want
	got   int
	last  []byte
}

func (v *visit) connect(ctx context.Context) error {
	conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: v.from}}).DialContext(ctx, "tcp", v.host)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	// Loopback would else take megabytes off the daemon's hands, however slow the client is.
	_ = conn.(*net.TCPConn).SetReadBuffer(64 << 10)
	answers := bufio.NewReader(impatient{conn})
	for asked := 0; len(v.wants) > 0; asked-- {
		for ; asked < min(pipelineDepth, len(v.wants)); asked++ {
			// A write that fails shows in the answers.
			_, _ = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: Debian APT-HTTP/1.3\r\n\r\n", v.wants[asked].target, v.host)
		}
		if err := v.hear(ctx, answers); err != nil {
			return fmt.Errorf("%s: %w", v.wants[0].target, err)
		}
		v.wants = v.wants[1:]
	}
	return nil
}

// hear takes the answer to the first want.
func (v *visit) hear(ctx context.Context, answers *bufio.Reader) error {
	response, err := http.ReadResponse(answers, nil)
	switch w := v.wants[0]; {
	case err != nil:
		return err
	case response.StatusCode == http.StatusFound:
		v.wants = append(v.wants, want{response.Header.Get("Location"), w.data})
		return nil
	case response.StatusCode != http.StatusOK:
		return errors.New(response.Status)
	case w.data == nil:
		v.last, err = v.readRelease(response.Body)
	default:
		v.last, err = w.data, v.compare(ctx, response.Body, w)
	}
	if err == nil {
		v.got++
		v.tally.files.Add(1)
	}
	return err
}

var errWrong = errors.New("a whole answer is not what was published")

func (c *client) readRelease(body io.Reader) ([]byte, error) {
	release, err := io.ReadAll(body)
	if err == nil && c.generationOf(release) == nil {
		c.t.Errorf("%v: %q", errWrong, release)
		return nil, errWrong
	}
	return release, err
}

func (c *client) compare(ctx context.Context, body io.Reader, w want) (err error) {
	buffer, rest, right := make([]byte, min(len(w.data)+1, 32<<10)), w.data, true
	for err == nil {
		if err := c.pace(ctx); err != nil {
			return err
		}
		var n int
		n, err = body.Read(buffer)
		right, rest = right && bytes.HasPrefix(rest, buffer[:n]), rest[min(n, len(rest)):]
		c.tally.bytes.Add(int64(n))
	}
	switch whole := errors.Is(err, io.EOF); {
	case whole && right && len(rest) == 0:
		return nil
	case whole:
		c.t.Errorf("%v: %s", errWrong, w.target)
		return errWrong
	case !right:
		c.tally.spoiled.Add(1)
	}
	return err
}

// An impatient connection fails when it has been silent for longer than apt waits.
type impatient struct{ net.Conn }

func (c impatient) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(silenceLimit))
	return c.Conn.Read(p)
}

// pause reports whether ctx lasted.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func median[T int | float64 | time.Duration](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
