package main

import (
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/netip"

	"aptriever/adapters/decompress"
	"aptriever/adapters/directory"
	"aptriever/adapters/diskrecords"
	"aptriever/adapters/diskstore"
	"aptriever/adapters/httpfront"
	"aptriever/adapters/httpmirror"
	"aptriever/adapters/jsonl"
	"aptriever/adapters/openpgp"
	"aptriever/adapters/s3bucket"
	"aptriever/app/archive"
	"aptriever/app/fetch"
	"aptriever/app/fleet"
	"aptriever/app/records"
	"aptriever/app/serve"
	"aptriever/domain/config"
	"aptriever/domain/pool"
	"aptriever/domain/status"
	"aptriever/ports"
)

// listeners gives the addresses that this process listens on, which it never dials.
type listeners func() []netip.AddrPort

// Wire tells providers apart by their types.
type (
	stateBook   struct{ *records.Book }
	receiptBook struct{ *records.Book }
)

func provideFront(c *config.Config) (*httpfront.Front, func(), error) {
	var secure *tls.Config
	if c.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return nil, nil, fmt.Errorf("tls_cert and tls_key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	front, err := httpfront.Listen(c.Listen, secure)
	if err != nil {
		return nil, nil, err
	}
	return front, front.Close, nil
}

func provideListeners(front *httpfront.Front) listeners { return front.Addrs }

func provideNoListeners() listeners { return func() []netip.AddrPort { return nil } }

func provideVersion() status.Version { return status.Version(currentVersion()) }

func userAgent(c *config.Config) string {
	if c.Contact == "" {
		return "aptriever/" + currentVersion()
	}
	return "aptriever/" + currentVersion() + " (" + c.Contact + ")"
}

func provideUpstream(c *config.Config, own listeners, resolver ports.Resolver, network ports.Network) (*httpmirror.Upstream, func()) {
	upstream := httpmirror.New(httpmirror.Options{
		UserAgent: userAgent(c), MaxRate: c.MaxRate, Proxy: c.UpstreamProxy, Listeners: own, Via: "aptriever-" + rand.Text()[:8],
	}, resolver, network)
	return upstream, upstream.Close
}

// provideDirectory uses the parent proxy only if the mirrors do: the environment's may be this daemon.
func provideDirectory(c *config.Config, upstream ports.Upstream) ports.Directory {
	options := directory.Options{UserAgent: userAgent(c)}
	for _, plan := range pool.Plans() {
		if upstream.Proxied(plan.Seeds[0].URL) {
			options.Proxy = c.UpstreamProxy
		}
	}
	return directory.New(options)
}

func provideStore(c *config.Config) (*diskstore.Store, func(), error) {
	store, err := diskstore.Open(c.CacheDir)
	if err != nil {
		return nil, nil, fmt.Errorf("cache_dir: %w", err)
	}
	return store, store.Close, nil
}

func provideNotes(c *config.Config) (ports.Notes, error) {
	notes, err := diskrecords.Open(c.CacheDir)
	if err != nil {
		return nil, fmt.Errorf("cache_dir: %w", err)
	}
	return notes, nil
}

func provideState(c *config.Config) (ports.State, error) {
	state, err := diskrecords.Open(c.StateDir)
	if err != nil {
		return nil, fmt.Errorf("state_dir: %w", err)
	}
	return state, nil
}

func provideStateBook(state ports.State, log *slog.Logger) (stateBook, func()) {
	book := records.New(state, log)
	return stateBook{book}, book.Close
}

func provideReceipts(notes ports.Notes, log *slog.Logger) (receiptBook, func()) {
	book := records.New(notes, log)
	return receiptBook{book}, book.Close
}

func provideEvents(c *config.Config, log *slog.Logger) (ports.Events, func()) {
	events := jsonl.Open(c.EventsPath, currentVersion(), log)
	return events, events.Close
}

// provideFleet gives nil if there is no shared store.
func provideFleet(c *config.Config, store ports.Store, clock ports.Clock, log *slog.Logger) (*fleet.Fleet, func(), error) {
	if c.SharedStore == nil || c.Offline {
		return nil, func() {}, nil
	}
	bucket, err := s3bucket.Open(c.SharedStore, userAgent(c))
	if err != nil {
		return nil, nil, fmt.Errorf("shared_store: %w", err)
	}
	f := fleet.New(bucket, store, clock, log)
	return f, func() {
		f.Close()
		bucket.Close()
	}, nil
}

func provideEngine(c *config.Config, parts fetch.Parts, receipts receiptBook) (*fetch.Engine, func()) {
	parts.Offline, parts.Receipts = c.Offline, receipts.Book
	engine := fetch.New(parts)
	return engine, engine.Close
}

func provideRegistry(parts archive.Parts, state stateBook) (*archive.Registry, func()) {
	parts.State, parts.Decompress = state.Book, decompress.Open
	registry := archive.NewRegistry(parts)
	return registry, registry.Close
}

func provideKeyTest() serve.IsKey { return openpgp.IsPublicKey }
