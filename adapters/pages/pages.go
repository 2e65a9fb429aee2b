// Package pages serves aptriever's own pages: the status page, the metrics and the health check.
package pages

import (
	"embed"
	"encoding/json"
	"net/http"
	"net/netip"

	"aptriever/ports"
)

//go:embed assets
var assets embed.FS

// policy lets the page load only its own files. Trusted Types make the browser refuse to parse any
// string as markup, so text from mirrors stays text even if the script has a bug.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// New serves /, /metrics, /healthz and everything under /-/.
func New(monitor ports.Monitor) http.Handler {
	mux := http.NewServeMux()
	metrics := metricsHandler(monitor)
	for _, prefix := range []string{"GET /", "GET /-/"} {
		mux.HandleFunc(prefix+"{$}", serveIndex)
		mux.Handle(prefix+"metrics", metrics)
		mux.Handle(prefix+"healthz", healthHandler(monitor))
	}
	mux.Handle("GET /-/status.json", snapshotHandler(monitor))
	mux.Handle("GET /-/assets/{name}", http.StripPrefix("/-", http.FileServerFS(assets)))
	return guarded(mux)
}

func guarded(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	}
}

func serveIndex(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, assets, "assets/status.html")
}

func snapshotHandler(monitor ports.Monitor) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		peer, _ := netip.ParseAddrPort(r.RemoteAddr) // without an address, only the client's own totals are missing
		writeJSON(w, http.StatusOK, monitor.Status(peer.Addr().Unmap()))
	}
}

func writeJSON(w http.ResponseWriter, code int, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(append(body, '\n')) // a client that has left needs no answer
}
