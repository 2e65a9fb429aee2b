package pages

import (
	"net/http"
	"net/netip"

	"aptriever/domain/status"
	"aptriever/ports"
)

type health struct {
	Level  status.Level   `json:"status"`
	Checks []status.Check `json:"checks"`
}

var severity = map[status.Level]int{status.OK: 0, status.Warn: 1, status.Fail: 2}

func healthHandler(monitor ports.Monitor) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		found, code := healthOf(monitor.Status(netip.Addr{}).Checks), http.StatusOK
		if found.Level == status.Fail {
			code = http.StatusServiceUnavailable
		}
		writeJSON(w, code, found)
	}
}

func healthOf(checks []status.Check) health {
	found := health{Level: status.OK, Checks: append([]status.Check{}, checks...)} // never null
	for _, check := range checks {
		if severity[check.Level] > severity[found.Level] {
			found.Level = check.Level
		}
	}
	return found
}
