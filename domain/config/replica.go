package config

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/replica"
)

// A Replica is a tree on disk that follows an upstream. A feed's Mirrors are the folders that hold its manifest.
type Replica struct {
	Archive
	replica.Terms
	Dir          string
	PollInterval time.Duration // 0: the daemon only serves it
	MaxRate      int64         // bytes a second; 0: no cap of its own
	MaxRequests  float64       // a second; 0: no cap
}

// pool finds the pool that stands in for an apt archive which is named only by one of its distribution's own URLs.
func (r *Replica) pool() (plan pool.Plan, name string, ok bool) {
	if r.Kind != replica.Apt || len(r.Mirrors) != 1 || r.Keyring != "" || len(r.Logins) > 0 {
		return pool.Plan{}, "", false
	}
	plan, name, rest, ok := pool.Within(r.Mirrors[0])
	return plan, name, ok && rest == ""
}

// ArchiveName is that of r's upstream, in the configuration for its runs.
func (r *Replica) ArchiveName() string {
	if _, name, ok := r.pool(); ok {
		return name
	}
	return r.Name
}

// For gives the configuration of an engine that works for one run of a replica, and keeps what it learns in a folder.
func (c Config) For(r *Replica, folder string) *Config {
	c.CacheDir, c.StateDir, c.EventsPath = folder, folder, ""
	c.Archives, c.Replicas, c.SharedStore, c.Prefetch, c.KeepWarm = nil, nil, nil, false, false
	if plan, _, ok := r.pool(); ok {
		added := map[string][]*url.URL{}
		maps.Copy(added, c.AdditionalMirrors)
		added[plan.Name()] = slices.Concat(added[plan.Name()], r.Mirrors)
		c.AdditionalMirrors = added
	} else if r.Kind != replica.Files {
		c.Archives = []Archive{r.Archive}
	}
	return &c
}
