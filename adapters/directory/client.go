package directory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var (
	errEmpty    = errors.New("the answer is empty")
	errCutShort = errors.New("the answer is cut short")
	errWebPage  = errors.New("the answer is a web page, perhaps a network's login page")
)

// A query is one request with its bounds.
type query struct {
	method   string // "": GET
	url      string
	header   http.Header
	maxBytes int64 // after decompression
	patience time.Duration
}

type client struct {
	userAgent string
	http      *http.Client
}

// newTransport keeps no connection, as the next call is hours away.
func newTransport() *http.Transport {
	return &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10, TLSHandshakeTimeout: 20 * time.Second}
}

// ask gives the text of a whole, successful answer. Its errors leave the URL to the caller.
func (c client) ask(ctx context.Context, q query) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, q.patience, fmt.Errorf("no whole answer within %s", q.patience))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, q.method, q.url, nil)
	if err != nil {
		return "", err
	}
	maps.Copy(request.Header, q.header)
	request.Header.Set("User-Agent", c.userAgent)
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return "", failure.Err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the answer is %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return readText(response.Body, q.maxBytes)
}

func readText(r io.Reader, maxBytes int64) (string, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	text := bytes.TrimPrefix(body, []byte("\ufeff"))
	switch {
	case err != nil:
		return "", fmt.Errorf("%w: %w", errCutShort, err)
	case int64(len(body)) > maxBytes:
		return "", fmt.Errorf("the answer is larger than %d KiB", maxBytes>>10)
	case len(bytes.TrimSpace(text)) == 0:
		return "", errEmpty
	case strings.HasPrefix(http.DetectContentType(text), "text/html"):
		return "", errWebPage
	}
	return string(text), nil
}
