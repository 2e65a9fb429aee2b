package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const (
	crowdedEntries = 1_000_000
	walkLimit      = 2 * time.Minute
)

func (c *corpus) crowdedStore() string { return filepath.Join(c.home, "crowded") }

// prepareCrowdedStore makes empty files, which take no space and so are never evicted.
// They are kept, as making and removing them takes far longer than the trial.
func (c *corpus) prepareCrowdedStore(ctx context.Context) error {
	return c.once("crowded", func() error {
		for i := 0; i < crowdedEntries && ctx.Err() == nil; i++ {
			// A folder at a time is quickest.
			folder, sum := byte(i*256/crowdedEntries), sha256.Sum256(fmt.Append(nil, i))
			sum[0] = folder
			if err := writeFile(fmt.Sprintf("%s/v1/blobs/%02x/SHA256-%x", c.crowdedStore(), folder, sum), ""); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

func (s *study) million(ctx context.Context) []figure {
	c := s.enter(aptriever, aptriever)
	s.check(os.MkdirAll(c.dir, 0o755), os.Symlink(s.corpus.crowdedStore(), c.path("cache")))
	listens := figure{What: "listens, with a million entries", Unit: "s", Limit: 1}
	memory := figure{What: "peak memory, with a million entries", Value: failed, Unit: "MiB", Limit: 100}
	began := time.Now()
	s.during(ctx, c, func(d daemon) {
		listens.Value = time.Since(began).Seconds()
		if awaitWalk(ctx) {
			memory.Value = d.mebibytes("VmHWM")
			memory.Note = fmt.Sprintf("%.0f MiB after a walk of %.1f s", d.mebibytes("VmRSS"), time.Since(began).Seconds())
		}
	})
	return []figure{listens, memory}
}

// awaitWalk reports whether the daemon has counted all entries in time.
func awaitWalk(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, walkLimit)
	defer cancel()
	for snapshot := range snapshots(ctx) {
		if snapshot.Space.Files >= crowdedEntries {
			return true
		}
	}
	return false
}
