package httpfront

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"aptriever/domain/span"
	"aptriever/ports"
)

// choose applies the conditional headers and Range.
func (r *request) choose(content *ports.Content) (status int, part span.Span) {
	if r.wantsAnother(content) {
		return http.StatusPreconditionFailed, span.Span{}
	}
	if !content.Growing && r.hasCopyOf(content) {
		return http.StatusNotModified, span.Span{}
	}
	part, ranged := parseRange(r.field("Range"), content.Size)
	switch {
	case !ranged || r.isHead() || !r.mayResume(content):
		return http.StatusOK, span.Span{To: content.Size}
	case part.Empty():
		return http.StatusRequestedRangeNotSatisfiable, part
	}
	return http.StatusPartialContent, part
}

func (r *request) wantsAnother(content *ports.Content) bool {
	if tags := r.Header["If-Match"]; tags != nil {
		return !anyTag(tags, func(tag string) bool { return matchesStrongly(tag, content.ETag) })
	}
	if text := r.field("If-Unmodified-Since"); text != "" {
		since, err := http.ParseTime(text)
		return err == nil && content.Modified.Unix() > since.Unix()
	}
	return false
}

// hasCopyOf takes only the exact date, as a file's may stand for its digest, and say nothing of which is newer.
func (r *request) hasCopyOf(content *ports.Content) bool {
	if tags := r.Header["If-None-Match"]; tags != nil {
		return anyTag(tags, func(tag string) bool { return matchesWeakly(tag, content.ETag) })
	}
	return isTime(r.field("If-Modified-Since"), content.Modified)
}

// entityTag finds the members of a list of tags, which may hold commas.
var entityTag = regexp.MustCompile(`(W/)?"[^"]*"|\*`)

func anyTag(lines []string, matches func(tag string) bool) bool {
	tags := entityTag.FindAllString(strings.Join(lines, ","), -1)
	return slices.Contains(tags, "*") || slices.ContainsFunc(tags, matches)
}

func matchesStrongly(a, b string) bool { return a == b && !strings.HasPrefix(a, "W/") }

func matchesWeakly(a, b string) bool {
	return strings.TrimPrefix(a, "W/") == strings.TrimPrefix(b, "W/")
}

func (r *request) mayResume(content *ports.Content) bool {
	validator := r.field("If-Range")
	if validator == "" {
		return true
	}
	return !content.Growing && (matchesStrongly(validator, content.ETag) || isTime(validator, content.Modified))
}

func isTime(text string, t time.Time) bool {
	if text == "" || t.IsZero() || t.Unix() == unverified.Unix() {
		return false
	}
	parsed, err := http.ParseTime(text)
	return err == nil && parsed.Unix() == t.Unix()
}

// parseRange understands a single range. The part is empty if it lies outside the file.
func parseRange(text string, size int64) (part span.Span, ok bool) {
	text, inBytes := strings.CutPrefix(text, "bytes=")
	firstText, lastText, dashed := strings.Cut(strings.TrimSpace(text), "-")
	if !inBytes || !dashed {
		return part, false
	}
	first, hasFirst := number(firstText)
	last, hasLast := number(lastText)
	switch {
	case firstText == "" && hasLast:
		// The end of an empty file is within it, but no Content-Range can say so.
		return span.Span{From: max(0, size-last), To: size}, size > 0
	case hasFirst && lastText == "":
		return span.Span{From: first, To: size}, true
	}
	return span.Span{From: first, To: min(last, size-1) + 1}, hasFirst && hasLast && first <= last
}
