package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"aptriever/domain/config"
	"aptriever/domain/status"
)

// A remote is a daemon that is known by its URL, which has no path.
type remote string

// statusClient heeds no proxy. Its timeout is what a command loses if the host is away.
var statusClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 2 * time.Second}

func remoteAt(address string) remote {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return remote(strings.TrimSuffix(address, "/"))
}

// localDaemon gives where this machine's daemon is, if it runs.
func localDaemon(cfg config.Config) remote {
	host, port, _ := net.SplitHostPort(cfg.Listen[0]) // The configuration has been checked.
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return remoteAt(net.JoinHostPort(host, port))
}

func (r remote) answers(ctx context.Context) bool {
	_, err := r.yours(ctx)
	return err == nil
}

// yours gives what the daemon has served to this machine.
func (r remote) yours(ctx context.Context) (status.Totals, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(r)+"/-/status.json", nil)
	if err != nil {
		return status.Totals{}, err
	}
	response, err := statusClient.Do(request)
	if err != nil {
		return status.Totals{}, fmt.Errorf("no daemon answers at %s: %w", request.Host, rootCause(err))
	}
	defer response.Body.Close()
	var snapshot status.Snapshot
	if json.NewDecoder(response.Body).Decode(&snapshot) != nil || snapshot.Started.IsZero() {
		return status.Totals{}, fmt.Errorf("%s is no aptriever that serves this machine (status %d)", request.Host, response.StatusCode)
	}
	return snapshot.Yours, nil
}

// rootCause drops the layers in which net/http repeats the request and the address.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
