package replicate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"aptriever/app/fetch"
	"aptriever/domain/address"
	"aptriever/domain/catalog"
	"aptriever/domain/config"
	"aptriever/domain/pool"
	"aptriever/domain/replica"
	"aptriever/domain/route"
)

// downloads is files that the user has named.
type downloads struct {
	plain
	byName map[replica.Name]*download
}

type download struct {
	replica.Download
	places []place    // in the order to try
	sizes  chan int64 // what each mirror says; only for a digest with no size
}

func (d *downloads) survey(ctx context.Context, found *replica.Survey) error {
	d.byName = map[replica.Name]*download{}
	sources, workers := map[string]*fetch.Source{}, newWorkers(peekWidth)
	var listing sync.Mutex
	for _, named := range d.Downloads {
		one := &download{Download: named, places: []place{d.placeAmong(sources, named.URLs)}}
		d.byName[one.Name] = one
		workers.start(ctx, func() {
			receipt, err := d.inquire(ctx, one)
			listing.Lock()
			defer listing.Unlock()
			if err != nil {
				found.Refuse(one.Name, err, 0)
			} else {
				found.Add(replica.File{Receipt: receipt})
			}
		})
	}
	workers.Wait()
	return nil
}

// placeAmong makes a mirror set of some URLs' servers. Files on the same servers share one, and so its pipelines.
func (d *downloads) placeAmong(sources map[string]*fetch.Source, urls []*url.URL) place {
	key := fmt.Sprint(serversOf(urls))
	if sources[key] == nil {
		sources[key] = d.newSource(urls)
	}
	source := sources[key]
	at := place{Source: source, Origin: source.Set.Seed(), changes: true}
	at.name, at.Others = replica.Name(path.Base(urls[0].Path)), map[*pool.Mirror]string{}
	for i, u := range urls {
		at.Others[source.Set.Mirrors[i]] = strings.ReplaceAll(u.RequestURI()[1:], " ", "%20")
	}
	return at
}

func serversOf(urls []*url.URL) (servers []*url.URL) {
	for _, u := range urls {
		servers = append(servers, &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host})
	}
	return servers
}

func (d *downloads) newSource(urls []*url.URL) *fetch.Source {
	var members []pool.Member
	for _, u := range urls {
		members = append(members, pool.Member{URL: route.OriginOf(u).URL(), Source: pool.Configured, Reach: address.Operator})
	}
	source := &fetch.Source{Set: d.Engine.NewSet(urls[0].Host, members...), Logins: map[*pool.Mirror]string{}}
	for i, u := range urls {
		if password, _ := u.User.Password(); u.User != nil {
			source.Logins[source.Set.Mirrors[i]] = config.Login{User: u.User.Username(), Password: password}.Header()
		}
	}
	return source
}

// inquire finds out what the user has not said of a file.
func (d *downloads) inquire(ctx context.Context, one *download) (r replica.Receipt, err error) {
	r = replica.Receipt{Name: one.Name, Size: one.Size, Digest: one.Digest}
	switch {
	case one.Digest.IsZero():
		var seen glimpse
		if seen, err = d.peek(ctx, one.Name, one.places[0]); seen.isFolder {
			return r, errors.New("it is a folder; `aptriever sync` copies folders")
		}
		r = seen.Receipt
		at := &one.places[0]
		at.Origin = cmp.Or(seen.mirror, at.Origin)
	case one.Size < 0:
		r.Size = d.askSizes(ctx, one)
	}
	if err == nil && replica.WorthAPool(r.Size) {
		d.seekPool(ctx, one, &r)
	}
	return r, err
}

// askSizes asks all mirrors at once, which also connects to them, and gives the first answer.
func (d *downloads) askSizes(ctx context.Context, one *download) int64 {
	at := one.places[0]
	one.sizes = make(chan int64, len(at.Set.Mirrors))
	var asking sync.WaitGroup
	for _, m := range at.Set.Mirrors {
		only := fetch.Canvass{Source: at.Source, Origin: m, Only: true}
		asking.Go(func() {
			if v, failure := d.Engine.Peek(ctx, only, at.Paths); !failure.Failed() && v.Size >= 0 {
				one.sizes <- v.Size
			}
		})
	}
	d.helpers.Go(func() {
		asking.Wait()
		close(one.sizes)
	})
	if size, answered := <-one.sizes; answered {
		return size
	}
	return -1
}

// seekPool adds a distribution's mirrors to a file of its own, if a digest vouches for them: the user's, or a signed index's.
func (d *downloads) seekPool(ctx context.Context, one *download, r *replica.Receipt) {
	_, name, inPool, pooled := pool.Within(one.URLs[0])
	if !pooled {
		return
	}
	direct := d.Archives.Direct(name)
	if direct.Grow(); r.Digest.IsZero() && catalog.IsPackage(inPool) {
		if listing := direct.Find(ctx, inPool, d.Apt.Suites, d.client.Next()); listing.Size == r.Size {
			r.Digest = listing.Digest
		}
	}
	direct.Arch = catalog.Arch(inPool)
	if !r.Digest.IsZero() {
		one.places = slices.Insert(one.places, 0, place{Canvass: direct.Canvass, Path: inPool})
	}
}

func (d *downloads) obtain(ctx context.Context, f replica.File, turn fetch.Turn) (s staged, failure pool.Failure) {
	one := d.byName[f.Name]
	if one.Splits(f.Receipt, len(d.Downloads)) {
		if s, failure = d.fetchListed(ctx, f.Receipt, one.places[0], turn); failure.Cause != pool.Wrong {
			return s, failure
		}
	}
	if f.Digest.IsZero() || f.Size < 0 {
		return d.fetchWhole(ctx, f.Receipt, one.places[0])
	}
	for _, from := range one.places {
		if s, failure = d.fetchListed(ctx, f.Receipt, from, turn); !failure.Failed() || failure.Cause == pool.Local {
			return s, failure
		}
	}
	// The first mirror to answer may have been wrong about the size.
	for tried := []int64{f.Size}; one.sizes != nil && failure.Failed(); {
		size, answered := <-one.sizes
		if !answered {
			break
		}
		if f.Size = size; !slices.Contains(tried, size) {
			tried = append(tried, size)
			s, failure = d.fetchListed(ctx, f.Receipt, one.places[0], turn)
		}
	}
	return s, failure
}
