package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

const (
	replicaSuite    = "stable"
	replicaPackages = 600
)

func (s *study) replica(ctx context.Context) (figures []figure) {
	s.offer(suiteOf(replicaSuite, debianLike("tool", s.sized(replicaPackages))))
	verify := s.replicaVerifier()
	all := s.copyTwice(ctx, s.aptSync("aptriever from all", replicaSuite, mirrorURLs(s.scenario)...), verify)
	one := s.copyTwice(ctx, s.aptSync("aptriever from one", replicaSuite, mirrorURL(s.scenario, s.scenario.Best)), verify)
	what := fmt.Sprintf("replica of %d packages, %.0f MB,", len(s.job.Debs), float64(s.job.bytes())/1e6)
	for _, peer := range []copier{s.aptMirror(), s.debmirror()} {
		theirs, against := s.copyTwice(ctx, peer, verify), peer.name+" from the best"
		figures = append(figures,
			timed(what+" from all mirrors", all.cold.seconds, theirs.cold.seconds, against, 1.0/3),
			weighed("bytes of that", all.cold, theirs.cold, against, unpromised),
			timed("that again, unchanged", all.unchanged.seconds, theirs.unchanged.seconds, against, unpromised),
			timed(what+" from the best", one.cold.seconds, theirs.cold.seconds, against, unpromised),
			timed("that again, unchanged", one.unchanged.seconds, theirs.unchanged.seconds, against, unpromised),
		)
	}
	return figures
}

// replicaVerifier wants the pool exactly. Of the rest it wants what apt reads, as each program keeps other forms besides.
func (s *study) replicaVerifier() verifier {
	pool := s.sumsOf(s.corpus.file("pool"))
	suite := "dists/" + replicaSuite
	return func(dir string) error {
		return errors.Join(pool.verify(filepath.Join(dir, "pool")),
			s.corpus.verify(suite+"/InRelease", filepath.Join(dir, suite, "InRelease")),
			s.corpus.verify(suite+"/main/binary-amd64/Packages.gz", filepath.Join(dir, suite, "main/binary-amd64/Packages.gz")))
	}
}

func (s *study) aptSync(name, suite string, mirrors ...string) copier {
	return s.ourCopier(name, "sync", mirrors, "@", "--suite", suite, "--arch", "amd64", "--keyring", world.DebianKeyring)
}

// aptMirror has its default of 20 wgets at once. It checks neither signatures nor digests.
func (s *study) aptMirror() copier {
	list := filepath.Join(s.dir, "mirror.list")
	c := s.newCopier("apt-mirror", "apt-mirror", list)
	s.check(writeFile(list, fmt.Sprintf("set base_path %s\nset run_postmirror 0\ndeb-amd64 %s %s main\n",
		c.home, mirrorURL(s.scenario, s.scenario.Best), replicaSuite)))
	c.into = filepath.Join(c.home, "mirror", world.Host(s.scenario, s.scenario.Best), scenario.Debian)
	return c
}

// debmirror is told only what the mirror has: http, and no rsync or sources.
func (s *study) debmirror() copier {
	return s.newCopier("debmirror", "debmirror", "@", "--method=http", "--rsync-extra=none", "--nosource",
		"--host="+world.Host(s.scenario, s.scenario.Best), "--dist="+replicaSuite, "--section=main", "--arch=amd64",
		"--keyring="+world.DebianKeyring)
}
