package main

import (
	"context"
	"fmt"
	"path"
	"slices"

	"aptriever/tests/rig"
)

const (
	gottenSize = 70_000_000
	getRounds  = 3
)

func (s *study) get(ctx context.Context) []figure {
	s.offer(suiteOf("stable", []rig.Package{{Name: "image", Size: s.sized(gottenSize)}}))
	file := s.job.Debs[0]
	want := s.sumsOf(s.corpus.file(path.Dir(file.Path)))
	var urls []string
	for _, mirror := range mirrorURLs(s.scenario) {
		urls = append(urls, mirror+"/"+file.Path)
	}
	what := fmt.Sprintf("get %.0f MB", float64(file.Size)/1e6)
	bestURL := mirrorURL(s.scenario, s.scenario.Best) + "/" + file.Path
	return append(s.getFromAll(ctx, what, urls, want[file.Name], want.verify), s.getFromOne(ctx, what, bestURL, want.verify)...)
}

func (s *study) getFromAll(ctx context.Context, what string, urls []string, sum string, verify verifier) []figure {
	checked := append([]string{"--checksum=sha-256=" + sum}, urls...)
	return s.getBeside(ctx, what+" from all mirrors, with a digest", 1, verify,
		s.ourCopier(aptriever, "get", urls, "--sha256", sum, "--dir", "@"),
		s.aria2(aria2, checked...),
		s.aria2("aria2 split over all", append(checked, fmt.Sprint("--split=", len(urls)), "--min-split-size=1M")...))
}

func (s *study) getFromOne(ctx context.Context, what, url string, verify verifier) []figure {
	return s.getBeside(ctx, what+" from the best, with no digest", unpromised, verify,
		s.ourCopier(aptriever, "get", []string{url}, "--dir", "@"),
		s.newCopier("wget", "wget", "--quiet", "-P", "@", url),
		s.aria2(aria2, url))
}

func (s *study) aria2(name string, args ...string) copier {
	return s.newCopier(name, append([]string{"aria2c", "--no-conf", "--console-log-level=error", "--dir=@"}, args...)...)
}

// getBeside compares medians. The commands take turns, so that a noisy moment hits them alike.
func (s *study) getBeside(ctx context.Context, what string, limit float64, verify verifier, ours copier, peers ...copier) (figures []figure) {
	seconds := map[string][]float64{}
	for range getRounds {
		for _, c := range append([]copier{ours}, peers...) {
			seconds[c.name] = append(seconds[c.name], s.copyAlone(ctx, c, verify).seconds)
			s.discard(c)
		}
	}
	for _, peer := range peers {
		figures = append(figures, timed(what, median(seconds[ours.name]), median(seconds[peer.name]), peer.name, limit))
	}
	return figures
}

// median does not hide a failure.
func median(seconds []float64) float64 {
	if slices.Contains(seconds, failed) {
		return failed
	}
	return slices.Sorted(slices.Values(seconds))[len(seconds)/2]
}
