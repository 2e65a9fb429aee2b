package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"aptriever/app/fetch"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
	"aptriever/domain/span"
	"aptriever/ports"
)

// telling are the headers that show which front end answered.
var telling = []string{"Server", "Via", "X-Served-By", "X-Cache", "Age", "Cf-Ray"}

// ask requests a release from one endpoint.
func (p *poll) ask(ctx context.Context, ask release.Ask) release.Heard {
	heard := release.Heard{Ask: ask.ID}
	errand := p.errand(ask, p.path, ask.Validator)
	limit := int64(release.MaxSize + 1)
	if ask.Peek {
		errand.Range, limit = span.Span{To: release.PeekSize}, release.PeekSize
	}
	r, file, failure := p.read(ctx, ask, errand, limit)
	if heard.Failure = failure; failure.Failed() {
		return heard
	}
	heard.Validator, heard.Headers = fetch.ValidatorOf(r), tellingHeaders(r.Header)
	switch {
	case r.Status == http.StatusNotModified && ask.Known == nil:
		heard.Failure = pool.StatusFailure(r.Status)
	case r.Status == http.StatusNotModified && (ask.Peek || p.path.Base() != release.Plain || ask.Known.Trust == release.Verified):
		heard.Unchanged = true
	case r.Status == http.StatusNotModified:
		// Nothing has shown that the signature in hand belongs to it: the pair may have been caught half published.
		heard.Validator = ask.Validator
		heard.Body, heard.Failure = p.complete(ctx, ask, ask.Known.File)
	case ask.Peek:
		heard.Head, heard.Size, heard.Ranged = file, r.Total, r.Status == http.StatusPartialContent
	default:
		heard.Body, heard.Failure = p.complete(ctx, ask, file)
	}
	return heard
}

func (p *poll) errand(ask release.Ask, path route.Path, v pool.Validator) fetch.Errand {
	return fetch.Errand{
		Source: p.source, Endpoint: ask.Endpoint, Path: string(path), Header: fetch.Conditional(v),
		Checked: p.keyring != nil, Brief: p.decided == nil,
	}
}

// read gives an answer and its body, up to a limit.
func (p *poll) read(ctx context.Context, ask release.Ask, errand fetch.Errand, limit int64) (*ports.Response, []byte, pool.Failure) {
	errTooLarge := pool.Failf(pool.Wrong, "its release file is larger than the limit of %d MB", release.MaxSize/1_000_000)
	r, failure := p.Engine.Ask(ctx, errand)
	if failure.Failed() {
		return nil, nil, failure
	}
	defer r.Body.Close()
	if r.Total > release.MaxSize {
		return nil, nil, errTooLarge
	}
	file, err := io.ReadAll(io.LimitReader(moving{r.Body, func() { p.tell(ctx, release.Moved{Ask: ask.ID}) }}, limit))
	switch {
	case err != nil:
		return nil, nil, fetch.FailureOf(ctx, err)
	case len(file) > release.MaxSize:
		return nil, nil, errTooLarge
	case len(file) == 0 && r.Status != http.StatusNotModified:
		return nil, nil, pool.Failf(pool.Wrong, "its answer is empty")
	}
	return r, file, pool.Failure{}
}

// moving reports each read.
type moving struct {
	io.Reader
	moved func()
}

func (m moving) Read(p []byte) (int, error) {
	defer m.moved()
	return m.Reader.Read(p)
}

// complete makes a body of a release file, with its detached signature from the same endpoint.
func (p *poll) complete(ctx context.Context, ask release.Ask, file []byte) (*release.Body, pool.Failure) {
	if !p.affords(p.path, len(file)) {
		return nil, errReleaseBudget
	}
	if p.path.Base() != release.Plain {
		return p.judge(p.path, file, nil)
	}
	errand := p.errand(ask, p.path.Dir().Join(release.Signature), pool.Validator{})
	_, signature, failure := p.read(ctx, ask, errand, release.MaxSize+1)
	if failure.Failed() && !failure.Lacks() {
		return nil, failure
	}
	return p.judge(p.path, file, signature)
}

// judge checks a release file's signature, if there is a keyring, and parses it. What does not parse is no failure here.
func (a *Archive) judge(p route.Path, file, signature []byte) (*release.Body, pool.Failure) {
	trust, failure := release.Unchecked, pool.Failure{}
	if a.keyring != nil {
		trust, failure = trustOf(a.keyring, p, file, signature)
	}
	body, _ := release.NewBody(bytes.Clone(file), signature, trust) // the election judges what does not parse
	return body, failure
}

func trustOf(keyring ports.Keyring, p route.Path, file, signature []byte) (release.Trust, pool.Failure) {
	err := ports.ErrUnknownKey
	if p.Base() != release.Plain {
		_, err = keyring.Clearsigned(file)
	} else if len(signature) > 0 {
		err = keyring.Detached(file, signature)
	}
	switch {
	case err == nil:
		return release.Verified, pool.Failure{}
	case errors.Is(err, ports.ErrUnknownKey):
		return release.UnknownKey, pool.Failure{}
	case errors.Is(err, ports.ErrBadSignature):
		return "", pool.Failf(pool.Wrong, "its release has a %v", err)
	}
	return "", pool.Failf(pool.Local, "the signature cannot be checked: %v", err)
}

func tellingHeaders(header http.Header) map[string]string {
	const longest = 100
	kept := map[string]string{}
	for _, name := range telling {
		if value := header.Get(name); value != "" {
			kept[name] = value[:min(len(value), longest)]
		}
	}
	return kept
}
