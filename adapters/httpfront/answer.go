package httpfront

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"

	"aptriever/ports"
)

var errCommitted = errors.New("the client had been told 200 to keep it waiting")

// answer takes one turn, and reports whether the connection can go on.
func (c *conn) answer(t *turn) bool {
	defer c.unwatch()
	answer, present := c.await(t)
	if !present {
		release(answer)
		t.reply.Done(0, 0, nil)
		return false
	}
	err := c.send(t, answer)
	release(answer)
	if err != nil {
		_ = c.out.flush()
		t.reply.Done(t.status, t.sent, err)
		return false
	}
	return c.out.finish(t) == nil && !t.last
}

// await also reports whether the client is still there.
func (c *conn) await(t *turn) (ports.Answer, bool) {
	if t.reply.Ready() {
		return t.reply.Await(c.waiting), true
	}
	if c.out.flush() != nil {
		return ports.Answer{}, false
	}
	c.watch(0)
	stop := c.keepAlive(t)
	answer := t.reply.Await(c.waiting)
	stop()
	return answer, c.waiting.Err() == nil
}

func release(answer ports.Answer) {
	switch {
	case answer.Content != nil:
		_ = answer.Content.Body.Close()
	case answer.Stream != nil:
		_ = answer.Stream.Body.Close()
	case answer.Tunnel != nil:
		_ = answer.Tunnel.Close()
	}
}

func (c *conn) send(t *turn, answer ports.Answer) error {
	t.status = cmp.Or(answer.Status, http.StatusOK)
	switch {
	case answer.Content != nil:
		return c.sendContent(t, answer.Header, answer.Content)
	case t.committed && (answer.Stream == nil || t.status != http.StatusOK):
		return errCommitted
	case answer.Stream != nil:
		return c.sendStream(t, answer.Header, answer.Stream)
	case answer.Tunnel != nil:
		return c.runTunnel(t, answer.Tunnel)
	case answer.Page:
		return c.sendPage(t)
	}
	if t.status >= http.StatusBadRequest && answer.Text != "" {
		t.cause = " - " + phrase(answer.Text)
	}
	c.out.beginHead(t, answer.Header)
	c.endWithText(t, answer.Header, answer.Text)
	return nil
}

// phrase fits an error's text into the status line, which is all that apt shows of an answer. Its buffer for that takes 360 bytes.
func phrase(text string) string {
	const longest = 280
	plain := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return ' '
		}
		return r
	}, text)
	return strings.TrimSpace(plain[:min(len(plain), longest)])
}

// endWithText gives every error a body, since apt retries none without.
func (c *conn) endWithText(t *turn, header http.Header, text string) {
	switch {
	case t.status >= http.StatusBadRequest:
		text = cmp.Or(text, http.StatusText(t.status))
	case t.status >= http.StatusMultipleChoices:
		text = ""
	}
	if text != "" {
		text = strings.TrimSuffix(text, "\n") + "\n"
		c.out.defaultField(header, "Content-Type", "text/plain; charset=utf-8")
		c.out.defaultField(header, "X-Content-Type-Options", "nosniff")
	}
	c.endWithBody(t, []byte(text))
}

func (c *conn) endWithBody(t *turn, body []byte) {
	if c.out.endHead(t, int64(len(body))) {
		c.out.buffer.Write(body)
		t.sent = int64(len(body))
	}
}

func (c *conn) sendStream(t *turn, header http.Header, stream *ports.Stream) error {
	if stream.Length < 0 && t.http10 {
		t.last = true
	}
	c.out.beginHead(t, header)
	c.out.defaultField(header, "Content-Type", octetStream)
	if !c.out.endHead(t, stream.Length) {
		return nil
	}
	c.watch(0)
	switch {
	case stream.Length >= 0:
		return c.out.relay(t, stream.Body, stream.Length)
	case t.http10:
		return c.relayUntilClose(t, stream.Body)
	}
	return c.out.relayChunks(t, stream.Body)
}

// relayUntilClose cuts with a reset, because a plain close would pass for the end of the body.
func (c *conn) relayUntilClose(t *turn, body io.Reader) error {
	err := c.out.relayAll(t, c.stream, body)
	if err != nil {
		c.socket.reset()
	}
	return err
}
