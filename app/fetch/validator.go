package fetch

import (
	"net/http"
	"time"

	"aptriever/domain/pool"
	"aptriever/ports"
)

// ValidatorOf gives what an answer's server can confirm it by. A file that was written in the second of
// its answer may change again under the same time, and most servers make their ETag of that time.
func ValidatorOf(r *ports.Response) pool.Validator {
	modified, unknown := http.ParseTime(r.Header.Get("Last-Modified"))
	date, undated := http.ParseTime(r.Header.Get("Date"))
	if unknown == nil && undated == nil && date.Sub(modified).Abs() < time.Second {
		return pool.Validator{}
	}
	return pool.Validator{ETag: r.Header.Get("ETag"), Modified: r.Header.Get("Last-Modified")}
}

// Conditional gives the headers that ask for a file only if it has changed.
func Conditional(v pool.Validator) http.Header {
	header := http.Header{"Cache-Control": {"max-age=0"}}
	if v.ETag != "" {
		header.Set("If-None-Match", v.ETag)
	}
	if v.Modified != "" {
		header.Set("If-Modified-Since", v.Modified)
	}
	return header
}

func metaOf(r *ports.Response) Meta {
	modified, _ := http.ParseTime(r.Header.Get("Last-Modified")) // zero: none
	return Meta{Size: r.Length, Modified: modified, ETag: r.Header.Get("ETag"), Type: r.Header.Get("Content-Type")}
}
