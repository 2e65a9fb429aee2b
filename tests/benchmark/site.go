package main

import (
	"context"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

// newBench builds an order's world, in which this process is the site.
func newBench(ctx context.Context, opts *options, o order, dir string) (*bench, error) {
	s := opts.plans[o.Index].scenario
	w, err := world.New(ctx, s, world.Options{Corpus: opts.corpus.home})
	if err != nil {
		return nil, err
	}
	b := &bench{opts: opts, scenario: s, job: o.Job, trials: opts.plans[o.Index].trials, corpus: opts.corpus, world: w, dir: dir}
	switch {
	case isGenerated(s.Work):
		b.corpus = newCorpus(w.Root())
		err = w.Publish(generatedSuite(s.Work.Generated))
	case s.World != nil:
		err = b.backdateCorpus()
	}
	return b, err
}

// backdateCorpus gives the lagging mirrors something to lag with.
func (b *bench) backdateCorpus() error {
	for _, suite := range corpusSuites {
		release, err := os.ReadFile(b.corpus.file("dists/" + suite + "/InRelease"))
		if err != nil {
			return err
		}
		if err := b.world.Backdate(suite, release); err != nil {
			return err
		}
	}
	return nil
}

// configuredMirrors is how many of a world's mirrors go to a contender that takes a list.
const configuredMirrors = 12

func mirrorURL(s *scenario.Scenario, i int) string { return "http://" + world.Host(s, i) + "/debian" }

// mirrorURLs gives all mirrors of a scenario, or the best of a world.
func mirrorURLs(s *scenario.Scenario) (urls []string) {
	if s.World == nil {
		for i := range s.Mirrors {
			urls = append(urls, mirrorURL(s, i))
		}
		return urls
	}
	for _, i := range s.Ranking() {
		urls = append(urls, mirrorURL(s, i))
	}
	return urls[:min(len(urls), configuredMirrors)]
}

// environment has none of this machine's settings, such as its proxy.
func environment(home string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "HOME=" + home}
}

// command makes a command whose children are killed with it, or apt's download
// methods would go on using the wire in the next run.
func command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.SysProcAttr = &unix.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}
