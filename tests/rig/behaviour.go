package rig

import (
	"hash/crc32"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// A Behaviour stands between a request and the honest answer that next would give.
type Behaviour func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc)

// All combines behaviours; the first sees the request first.
func All(behaviours ...Behaviour) Behaviour {
	if len(behaviours) == 0 {
		return Honest
	}
	rest := All(behaviours[1:]...)
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		behaviours[0](w, r, func(w http.ResponseWriter, r *http.Request) { rest(w, r, next) })
	}
}

// When limits a behaviour to some requests.
func When(applies func(*http.Request) bool, b Behaviour) Behaviour {
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if applies(r) {
			b(w, r, next)
		} else {
			next(w, r)
		}
	}
}

// On limits a behaviour to paths that contain a text.
func On(containing string, b Behaviour) Behaviour {
	return When(func(r *http.Request) bool { return strings.Contains(r.URL.Path, containing) }, b)
}

// First limits a behaviour to the first n requests.
func First(n int64, b Behaviour) Behaviour {
	var seen atomic.Int64
	return When(func(*http.Request) bool { return seen.Add(1) <= n }, b)
}

// Every limits a behaviour to every nth request.
func Every(n int64, b Behaviour) Behaviour {
	var seen atomic.Int64
	return When(func(*http.Request) bool { return seen.Add(1)%n == 0 }, b)
}

// Honest changes nothing.
func Honest(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) { next(w, r) }

// Corrupt inverts every byte, so that any range is wrong and no length is.
func Corrupt(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	next(tap{ResponseWriter: w, body: func(p []byte) (int, error) {
		wrong := make([]byte, len(p))
		for i, b := range p {
			wrong[i] = ^b
		}
		return w.Write(wrong)
	}}, r)
}

// LoginText is the body of a [LoginPage].
const LoginText = "<html><body>Please sign in to use this network.</body></html>\n"

// LoginPage answers like a captive portal.
func LoginPage(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
	http.ServeContent(w, &http.Request{Method: r.Method}, "login.html", time.Time{}, strings.NewReader(LoginText))
}

// Status answers with a status and a short body.
func Status(code int) Behaviour {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		http.Error(w, http.StatusText(code), code)
	}
}

// Empty answers with a status and no body.
func Empty(code int) Behaviour {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { w.WriteHeader(code) }
}

// Gaps lacks about half of all files, always the same ones.
func Gaps(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	When(func(r *http.Request) bool { return crc32.ChecksumIEEE([]byte(r.URL.Path))%2 == 0 },
		Status(http.StatusNotFound))(w, r, next)
}

// Cut closes the connection after so many bytes of a body.
func Cut(after int) Behaviour { return interrupt(after, func(*http.Request) {}) }

// Stall goes silent after so many bytes of a body, and keeps the connection open.
func Stall(after int) Behaviour {
	return interrupt(after, func(r *http.Request) { <-r.Context().Done() })
}

func interrupt(after int, linger func(*http.Request)) Behaviour {
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		left := after
		next(tap{ResponseWriter: w, body: func(p []byte) (int, error) {
			n, err := w.Write(p[:min(left, len(p))])
			if left -= n; err == nil && n < len(p) {
				linger(r)
				panic(http.ErrAbortHandler)
			}
			return n, err
		}}, r)
	}
}

// Delay waits before each answer.
func Delay(d time.Duration) Behaviour {
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		select {
		case <-time.After(d):
			next(w, r)
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
}

// Throttle shares a number of bytes per second among all answers.
func Throttle(bytesPerSecond int) Behaviour {
	limiter := rate.NewLimiter(rate.Limit(bytesPerSecond), 32<<10) // The burst is one write of io.Copy.
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		next(tap{ResponseWriter: w, body: func(p []byte) (int, error) {
			if limiter.WaitN(r.Context(), len(p)) != nil {
				return 0, io.ErrClosedPipe
			}
			return w.Write(p)
		}}, r)
	}
}

// IgnoreRanges always sends the whole file.
func IgnoreRanges(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	r.Header.Del("Range")
	without("Accept-Ranges", w, r, next)
}

// Chunked sends no length.
func Chunked(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	without("Content-Length", w, r, next)
}

func without(header string, w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	next(tap{ResponseWriter: w, header: func(int) { w.Header().Del(header) }}, r)
}

// KeepAlive says that the connection stays open, as nginx does and apk must be told.
func KeepAlive(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	w.Header().Set("Connection", "keep-alive")
	next(w, r)
}

// CloseEach closes the connection after each answer.
func CloseEach(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	w.Header().Set("Connection", "close")
	next(w, r)
}

// Redirect sends every request to a signed URL on the same server.
func Redirect(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	When(func(r *http.Request) bool { return !r.URL.Query().Has("signature") }, RedirectTo(""))(w, r, next)
}

// RedirectTo sends every request to a signed URL for the same path at an origin.
func RedirectTo(origin string) Behaviour {
	return func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		w.Header().Set("Location", origin+r.URL.EscapedPath()+"?signature=good")
		Empty(http.StatusFound)(w, r, nil)
	}
}

// BasicAuth demands a password.
func BasicAuth(user, password string) Behaviour {
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if u, p, _ := r.BasicAuth(); u != user || p != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="rig"`)
			http.Error(w, "a password is needed", http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}

// PlusIsSpace reads a bare + in a path as S3 does.
func PlusIsSpace(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
	r.URL.Path = must(url.QueryUnescape(r.URL.EscapedPath()))
	next(w, r)
}
