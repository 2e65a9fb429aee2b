package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"aptriever/tests/benchmark/scenario"
)

// pooled gets the job's largest package by the distribution's own URL, on a machine that knows no mirror yet.
func (s *study) pooled(ctx context.Context) []figure {
	file := slices.MaxFunc(s.job.Debs, func(a, b deb) int { return cmp.Compare(a.Size, b.Size) })
	want := s.sumsOf(s.corpus.file(filepath.Dir(file.Path)))
	name := filepath.Base(file.Path)
	verify := sums{name: want[name]}.verify
	urls := []string{"http://ftp.debian.org/" + scenario.Debian + "/" + file.Path}
	what, wget := fmt.Sprintf("get %.0f MB of a pool", float64(file.Size)/1e6), s.newCopier("wget", "wget", "--quiet", "-P", "@", urls[0])
	return slices.Concat(
		s.getBeside(ctx, what+", with a digest", 1, verify, s.ourCopier(aptriever, "get", urls, "--sha256", want[name], "--dir", "@"), wget),
		s.getBeside(ctx, what+", with none", 1, verify, s.ourCopier(aptriever, "get", urls, "--dir", "@"), wget))
}
