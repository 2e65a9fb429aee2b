package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"sync"

	"golang.org/x/sync/errgroup"

	"aptriever/domain/catalog"
	"aptriever/domain/digest"
	"aptriever/domain/route"
	"aptriever/ports"
)

// syncEvery bounds the files that wait for the disk, as each holds a descriptor.
const syncEvery = 256

var errNoRoom = errors.New("the cache has no room for it; see cache_max_bytes and disk_high_water_percent")

// Import copies the packages in a tree into the store. They need no names there: an index gives their digests.
func (c *Chores) Import(ctx context.Context, tree fs.FS) *Report {
	in := &intake{Chores: c, tree: tree}
	packages, total := in.find(ctx)
	c.Progress.Expect(total)
	in.report.note(in.measureRoom(ctx))
	var group errgroup.Group
	group.SetLimit(workers)
	for i := 0; i < len(packages) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			in.take(packages[i])
			return nil
		})
		if (i+1)%syncEvery == 0 {
			c.Store.Sync()
		}
	}
	_ = group.Wait()
	c.Store.Sync()
	return &in.report
}

type intake struct {
	*Chores
	tree   fs.FS
	report Report

	mu   sync.Mutex
	room int64
}

type found struct {
	name string
	size int64
}

// find leaves out links, and the folder of apt's unfinished downloads.
func (in *intake) find(ctx context.Context) (packages []found, total int64) {
	_ = fs.WalkDir(in.tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			in.report.note(err)
		case entry.IsDir() && entry.Name() == "partial":
			return fs.SkipDir
		case entry.Type().IsRegular() && isPackage(name):
			info, err := fs.Stat(in.tree, name)
			if in.report.note(err); err == nil && info.Size() > 0 {
				packages, total = append(packages, found{name, info.Size()}), total+info.Size()
			}
		}
		return ctx.Err()
	})
	return packages, total
}

// isPackage knows that apt-cacher-ng keeps each file's headers beside it.
func isPackage(name string) bool {
	return catalog.IsPackage(route.Path(name)) && path.Ext(name) != ".head"
}

func (in *intake) measureRoom(ctx context.Context) error {
	disk, err := in.Store.Disk()
	used := in.used(ctx)
	limit, _ := in.Space.Limit(disk, used)
	in.room = limit - used
	return err
}

func (in *intake) take(p found) {
	defer in.Progress.Add(p.size)
	if err := in.copy(p); err != nil {
		in.report.note(fmt.Errorf("%s: %w", p.name, err))
	}
}

// copy hashes the bytes that it writes, so a file that changes meanwhile cannot get under a wrong digest.
func (in *intake) copy(p found) error {
	file, err := in.tree.Open(p.name)
	if err != nil {
		return err
	}
	defer file.Close()
	draft, err := in.Store.Begin("", p.size)
	if err != nil {
		return err
	}
	defer draft.Close()
	hash := digest.SHA256.New()
	if _, err := io.CopyN(io.MultiWriter(hash, io.NewOffsetWriter(draft, 0)), file, p.size); err != nil {
		return err
	}
	return in.commit(draft, digest.SHA256.FromBytes(hash.Sum(nil)), p.size)
}

func (in *intake) commit(draft ports.Draft, sum digest.Digest, size int64) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	switch {
	case in.Store.Has(ports.Key{Digest: sum}):
		in.report.count(&in.report.Kept, size)
		return nil
	case size > in.room:
		return errNoRoom
	}
	if err := draft.Commit(sum); err != nil {
		return err
	}
	in.room -= size
	in.report.count(&in.report.Added, size)
	return nil
}
