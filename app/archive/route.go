package archive

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/address"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/route"
)

const (
	// mostDemanded is many times the third-party repositories of a large site.
	mostDemanded = 1024
	// demandIdle is how long an on-demand archive must have been unused to make way for another.
	demandIdle = 10 * time.Minute
	// kindLife is how long a host is taken to stay public or private. A laptop's VPN changes that.
	kindLife = time.Minute
)

// ErrSelf says that an origin is this daemon.
var ErrSelf = pool.Failf(pool.Forbidden, "aptriever itself listens there")

// A Caller is who asks, as far as that decides which archive they get.
type Caller struct {
	Reach address.Reach
	Login string // the Authorization header
}

// A demandKey keeps apart what different callers may see of an origin.
type demandKey struct {
	origin route.Origin
	login  string
	reach  string // "": the origin is public, and all callers share it
}

type demand struct {
	archive *Archive
	used    atomic.Int64 // Unix seconds
	looked  atomic.Int64 // when its name last resolved to this kind of address
}

func (d *demand) idle(now time.Time) time.Duration { return now.Sub(time.Unix(d.used.Load(), 0)) }

// A Route is where a request goes. If it has no Archive yet, Resolve finds that.
type Route struct {
	Archive *Archive
	Origin  *pool.Mirror
	Path    route.Path

	key   demandKey
	reach address.Reach
}

// Host is that of a route to an on-demand origin.
func (rt *Route) Host() string { return rt.key.origin.Host }

// Route reads a target, without waiting. It reports false if that names neither an archive nor an origin.
func (r *Registry) Route(t route.Target, caller Caller, now time.Time) (Route, bool) {
	if t.Origin == (route.Origin{}) {
		name, rest, _ := strings.Cut(string(t.Path), "/")
		if m, named := r.names[name]; named {
			return r.byName(m, route.Path(rest), caller, now), true
		}
		var isHost bool
		if t, isHost = t.AsHost(); !isHost {
			return Route{}, false
		}
	}
	if m, rest, ok := r.aliases.Load().Find(t.Origin, t.Path); ok && caller.Login == "" {
		return Route{Archive: m.archive, Origin: m.mirror, Path: rest}, true
	} else if ok && m.mirror.Source == pool.Configured {
		caller.Reach = m.mirror.Reach
	}
	return r.onDemand(t.Origin, t.Path, caller, now), true
}

// byName sends a client's credentials to a configured archive's seed and nowhere else. A pool has no use for any.
func (r *Registry) byName(m member, p route.Path, caller Caller, now time.Time) Route {
	if caller.Login == "" || m.archive.set().Pool || m.archive.source.Space != "" {
		return Route{Archive: m.archive, Origin: m.mirror, Path: p}
	}
	root, _ := route.Clean(m.mirror.URL.EscapedPath()) // the configuration has checked it
	caller.Reach = m.mirror.Reach
	return r.onDemand(route.OriginOf(m.mirror.URL), root.Join(p), caller, now)
}

func (r *Registry) onDemand(origin route.Origin, p route.Path, caller Caller, now time.Time) Route {
	rt := Route{Path: p, key: demandKey{origin: origin, login: caller.Login}, reach: caller.Reach}
	if d := r.latest(rt); d != nil {
		// An update begins with a release, which is the time to look again.
		if _, isRelease := release.PathOf(p); !isRelease || now.Sub(time.Unix(0, d.looked.Load())) < kindLife {
			rt.enter(d, now)
		}
	}
	return rt
}

func (rt *Route) enter(d *demand, now time.Time) {
	d.used.Store(now.Unix())
	rt.Archive, rt.Origin = d.archive, d.archive.seed
}

func (rt *Route) private() demandKey {
	return demandKey{origin: rt.key.origin, login: rt.key.login, reach: rt.reach.String()}
}

// latest gives the archive that the origin's last lookup led to, or nil.
func (r *Registry) latest(rt Route) *demand {
	r.demandMu.RLock()
	defer r.demandMu.RUnlock()
	public, private := r.demanded[rt.key], r.demanded[rt.private()]
	if public == nil || private != nil && private.looked.Load() > public.looked.Load() {
		return private
	}
	return public
}

// Resolve finds the archive of an origin whose name has to be looked up first.
func (r *Registry) Resolve(ctx context.Context, rt *Route) pool.Failure {
	key, failure := r.keyFor(ctx, rt)
	if failure.Failed() {
		return failure
	}
	now := r.Engine.Clock.Now()
	r.demandMu.Lock()
	defer r.demandMu.Unlock()
	if r.demanded[key] == nil {
		if !r.makeWay(now) {
			return pool.Failf(pool.Busy, "more than the limit of %d origins are in use", mostDemanded)
		}
		r.demanded[key] = &demand{archive: r.newDemanded(key, rt.reach)}
	}
	r.demanded[key].looked.Store(now.UnixNano())
	rt.enter(r.demanded[key], now)
	return pool.Failure{}
}

func (r *Registry) keyFor(ctx context.Context, rt *Route) (demandKey, pool.Failure) {
	origin := rt.key.origin
	addrs, failure := []netip.Addr(nil), fetch.ErrOffline
	if !r.Engine.Offline {
		var err error
		addrs, err = r.Engine.Addresses(ctx, origin.URL())
		failure = pool.Failf(pool.Unresolved, "%s: cannot resolve its name: %v", origin.Host, err)
	}
	isOwn := func(a netip.Addr) bool { return r.Engine.Upstream.IsOwn(netip.AddrPortFrom(a, origin.Port())) }
	switch public, allowed := origin.Judge(addrs, rt.reach); {
	case slices.ContainsFunc(addrs, isOwn):
		return demandKey{}, ErrSelf
	case len(addrs) == 0:
		for _, key := range []demandKey{rt.private(), rt.key} {
			if len(r.State.List(folderOf(r.idOf(key)))) > 0 {
				return key, pool.Failure{}
			}
		}
		return demandKey{}, failure
	case public:
		return rt.key, pool.Failure{}
	case allowed:
		return rt.private(), pool.Failure{}
	}
	if addrs[0].IsValid() && address.ClassOf(addrs[0]) == address.Unusable {
		return demandKey{}, pool.Failf(pool.Forbidden, "%s is at a link-local or multicast address, which allow_origins cannot open", origin.Host)
	}
	return demandKey{}, pool.Failf(pool.Forbidden,
		"%s is at a private address that this client may not reach through aptriever; the operator can add its network to allow_origins", origin.Host)
}

func (r *Registry) idOf(key demandKey) string {
	return key.origin.URL().String() + " " + key.reach + " " + r.loginSpace(key)
}

func (r *Registry) loginSpace(key demandKey) string {
	if key.login == "" {
		return ""
	}
	return r.spaceOf(key.origin.URL().String() + " " + key.login)
}

func (r *Registry) newDemanded(key demandKey, reach address.Reach) *Archive {
	if key.reach == "" {
		reach = address.Reach{}
	}
	set := r.Engine.NewSet(key.origin.Host, pool.Member{URL: key.origin.URL(), Source: pool.OnDemand, Reach: reach})
	a := r.newArchive(&fetch.Source{
		Set: set, ID: r.idOf(key), Space: r.loginSpace(key), Discreet: true, Logins: map[*pool.Mirror]string{set.Seed(): key.login},
	}, nil)
	a.public = key.reach == "" && key.login == ""
	return a
}

// makeWay makes room for one more on-demand archive, and reports whether it could. What is dropped stays on disk.
func (r *Registry) makeWay(now time.Time) bool {
	if len(r.demanded) < mostDemanded {
		return true
	}
	for key, d := range r.demanded {
		idle := d.idle(now)
		// One that has never shown a release may be a stranger's typing, and must not keep real ones out.
		if idle > demandIdle || idle > time.Second && len(*d.archive.proofs.Load()) == 0 {
			r.dismiss(key)
			return true
		}
	}
	return false
}

// dismiss forgets an on-demand archive. The caller holds r.demandMu.
func (r *Registry) dismiss(key demandKey) {
	r.Engine.Do(func(time.Time) { r.demanded[key].archive.set().Close() })
	delete(r.demanded, key)
}

// spaceOf names the part of the store for one set of credentials, in a way that does not help to guess them.
func (r *Registry) spaceOf(secret string) string {
	mac := hmac.New(sha256.New, r.salt())
	mac.Write([]byte(secret))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (r *Registry) loadSalt() (salt []byte) {
	if !r.State.Load("salt", &salt) || len(salt) == 0 {
		salt = []byte(rand.Text())
		r.State.Save("salt", salt)
	}
	return salt
}
