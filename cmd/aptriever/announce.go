package main

import (
	"log/slog"

	systemd "github.com/coreos/go-systemd/v22/daemon"

	"aptriever/adapters/mdns"
	"aptriever/domain/config"
)

// announce tells systemd and the LAN that the daemon is there, until withdraw is called.
func (d *daemon) announce(log *slog.Logger) (withdraw func()) {
	stop := d.announceToLAN(log)
	notifySystemd(log, systemd.SdNotifyReady)
	return func() {
		notifySystemd(log, systemd.SdNotifyStopping)
		stop()
	}
}

// announceToLAN names one listener, as a client needs no more. What finds a proxy by mDNS speaks only plain http to it.
func (d *daemon) announceToLAN(log *slog.Logger) (stop func()) {
	for _, listener := range d.Addrs() {
		if d.Config.Mode != config.LAN || d.Config.TLSCert != "" || listener.Addr().IsLoopback() {
			continue
		}
		stop, err := mdns.Announce(listener)
		if err == nil {
			return stop
		}
		log.Warn("clients will not find this daemon by mDNS; give them its URL", "listener", listener, "cause", err)
	}
	return func() {}
}

func notifySystemd(log *slog.Logger, state string) {
	if _, err := systemd.SdNotify(false, state); err != nil {
		log.Warn("cannot notify systemd", "cause", err)
	}
}
