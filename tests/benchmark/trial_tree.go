package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"aptriever/tests/benchmark/scenario"
)

const (
	treeName       = "tree"
	treeFolders    = 100
	treeBranching  = 10 // every tenth folder holds the next nine
	filesPerFolder = 20
	largestLeaf    = 16_000
	treeLimitSec   = 600
)

// tree has aptriever last, when the trials that began beside this one have had minutes to end.
func (s *study) tree(ctx context.Context) []figure {
	s.rearrange(ctx, func(to *scenario.Scenario) { to.LimitSec = treeLimitSec })
	folders := s.sized(treeFolders)
	original, url := s.offerTree(folders), mirrorURL(s.scenario, s.scenario.Best)+"/"+treeName+"/"
	files := s.sumsOf(original)
	wget, rclone := s.copyTreeByPeers(ctx, original, url, files.verify)
	ours := s.copyTwice(ctx, s.ourCopier(aptriever, "sync", []string{url}, "@"), files.verify)
	what := fmt.Sprintf("%d files in %d folders, from %.0f ms away", len(files), folders, s.scenario.Mirrors[s.scenario.Best].RTT)
	return []figure{
		timed(what, ours.cold.seconds, wget.cold.seconds, "wget -m", 1.0/5),
		timed(what, ours.cold.seconds, rclone.cold.seconds, "rclone copy", 1.0/2),
		timed("those again, unchanged", ours.unchanged.seconds, wget.unchanged.seconds, "wget -m", 1.0/2),
		timed("those again, unchanged", ours.unchanged.seconds, rclone.unchanged.seconds, "rclone copy", 1.0/2),
	}
}

// offerTree publishes folders of small files, and gives their place on disk.
func (s *study) offerTree(folders int) string {
	yesterday, noise := time.Now().Add(-24*time.Hour).Truncate(time.Second), rand.NewChaCha8([32]byte{})
	root := path.Join(scenario.Debian, treeName)
	for i := range folders {
		folder := path.Join(root, fmt.Sprint("project-", i/treeBranching))
		if i%treeBranching > 0 {
			folder = path.Join(folder, fmt.Sprint("part-", i%treeBranching))
		}
		for j := range filesPerFolder {
			data := make([]byte, 1+noise.Uint64()%largestLeaf)
			_, _ = noise.Read(data) // it never fails
			s.check(s.world.Put(fmt.Sprintf("%s/file-%02d.bin", folder, j), data, yesterday))
		}
	}
	return filepath.Join(s.world.Root(), root)
}

// copyTreeByPeers runs them side by side, as they wait for round trips and leave the path almost empty.
// wget knows a file by its time alone, so its second run need not wait minutes for the first: it gets a copy.
func (s *study) copyTreeByPeers(ctx context.Context, original, url string, verify verifier) (wget, rclone copyEfforts) {
	mirroring := []string{"wget", "-m", "--no-parent", "--no-host-directories", "--cut-dirs=2", "--quiet", "-P", "@", url}
	first, second := s.newCopier("wget", mirroring...), s.newCopier("wget again", mirroring...)
	copying := s.newCopier("rclone", "rclone", "copy", "--http-url", url, ":http:", "@")
	s.check(os.MkdirAll(second.home, 0o755))
	_, err := output(command(ctx, "cp", "-a", original, second.into))
	s.check(err)
	var peers sync.WaitGroup
	peers.Go(func() { wget.cold.seconds = s.timeCopy(ctx, first, verify) })
	peers.Go(func() { wget.unchanged.seconds = s.timeCopy(ctx, second, verify) })
	rclone.cold.seconds = s.timeCopy(ctx, copying, verify)
	rclone.unchanged.seconds = s.timeCopy(ctx, copying, verify)
	peers.Wait()
	return wget, rclone
}
