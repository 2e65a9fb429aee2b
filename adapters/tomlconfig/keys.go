package tomlconfig

import "aptriever/domain/config"

// A Key is a top-level key that a flag or an environment variable can set.
// There, the items of a list are separated by commas or spaces.
type Key struct {
	Name    string
	Help    string
	Default string // "true" or "false" for a switch; "": none, or what Help says
}

// Keys gives the keys in the order of the manual.
func Keys() (keys []Key) {
	for _, s := range new(loader).settings() {
		keys = append(keys, Key{Name: s.name, Help: s.help, Default: s.fallback})
	}
	return keys
}

func keyNames() (names []string) {
	for _, key := range Keys() {
		names = append(names, key.Name)
	}
	return names
}

type setting struct {
	name     string
	fallback string // spelled as for a flag
	read     func(value) error
	help     string
}

// settings is the one place that knows the top-level keys: a new key is a new row.
func (l *loader) settings() []setting {
	c := &l.config
	return []setting{
		{"listen", "127.0.0.1:3143", into(&c.Listen, listeners),
			"Addresses to listen on; a bare port is on loopback, :PORT is on every interface"},
		{"mode", "", into(&c.Mode, oneOf(config.Laptop, config.LAN)),
			"laptop serves this machine and its containers, lan the network (default: laptop on loopback, else lan)"},
		{"tls_cert", "", into(&c.TLSCert, l.readableFile),
			"Certificate file, to speak https to clients"},
		{"tls_key", "", into(&c.TLSKey, l.readableFile),
			"Private key file of the certificate"},
		{"cache_dir", "", into(&c.CacheDir, l.folderOrNone),
			"Folder for cached files, or empty to keep none (default: systemd's, else ~/.cache/aptriever)"},
		{"cache_max_bytes", "", into(&c.Space.MaxBytes, size),
			"Size of the cache, like 50GB; overrides cache_max_percent"},
		{"cache_max_percent", "", into(&c.Space.MaxPercent, percent),
			"Size of the cache, in percent of its file system (default: 5 in laptop mode, else 100)"},
		{"disk_high_water_percent", "80", into(&c.Space.HighWater, percent),
			"How full the cache's file system may get, whoever fills it"},
		{"shared_store", "", into(&c.SharedStore, bucket),
			"Bucket that several daemons share, as s3://BUCKET/PREFIX?endpoint=URL&region=NAME"},
		{"state_dir", "", into(&c.StateDir, l.folder),
			"Folder for what is known of mirrors (default: systemd's, else ~/.local/state/aptriever)"},
		{"events_path", "", into(&c.EventsPath, l.path),
			"File for events, or empty for none (default: events.jsonl in systemd's log folder, else the state folder)"},
		{"redirects", "true", into(&c.Redirects, boolean),
			"Answer apt's uncached packages with a redirect, to learn its whole list early"},
		{"prefetch", "true", into(&c.Prefetch, boolean),
			"Fetch what a client is likely to ask for next"},
		{"keep_warm", "", into(&c.KeepWarm, boolean),
			"On a new release, fetch new versions of what clients took lately: true or false (default: true in lan mode)"},
		{"max_rate", "", into(&c.MaxRate, rate),
			"Cap on all downloads together: bytes a second, or like 10MB or 100Mbit"},
		{"offline", "false", into(&c.Offline, boolean),
			"Serve only what is cached, and contact no mirror"},
		{"contact", "", into(&c.Contact, headerText),
			"Address at which mirror operators can reach you, sent in the User-Agent"},
		{"allow_clients", "", into(&c.AllowClients, clientNetworks),
			"Networks that are served (default: loopback, private networks and this machine's subnets)"},
		{"trusted_proxies", "", into(&c.TrustedProxies, listOf(prefix)),
			"Networks of load balancers, whose word on a client's address counts"},
		{"allow_origins", "", into(&c.AllowOrigins, listOf(originNetwork)),
			"Private networks that any client may fetch from"},
		{"connect_ports", "443,8443", into(&c.ConnectPorts, listOf(tunnelPort)),
			"Ports that clients may tunnel to, for https sources"},
		{"proxy_everything", "false", into(&c.ProxyEverything, boolean),
			"Pass on requests for anything, not only for package repositories"},
		{"upstream_proxy", "", into(&c.UpstreamProxy, parentProxy),
			"Parent proxy for all downloads, or \"direct\" (default: http_proxy, https_proxy and no_proxy)"},
		{"discovery", "true", into(&c.Discovery, boolean),
			"Find more mirrors in the distributions' lists"},
		{"exclude_mirrors", "", into(&c.ExcludeMirrors, listOf(hostName)),
			"Hosts that are never used as mirrors, with their subdomains"},
	}
}

func into[T any](field *T, parse func(value) (T, error)) func(value) error {
	return func(v value) (err error) {
		*field, err = parse(v)
		return err
	}
}
