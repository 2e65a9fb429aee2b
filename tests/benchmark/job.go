package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aptriever/tests/benchmark/scenario"
)

// A job is a Work resolved against the corpus.
type job struct {
	Status string   // the client's dpkg status
	Args   []string // apt-get's arguments
	Debs   []deb
	Suites []string `json:",omitempty"` // in place of the corpus's
}

// A deb is one file that a job needs.
type deb struct {
	Path, Name string // in the archive; in apt's cache
	Size       int64
}

func (j *job) bytes() (sum int64) {
	for _, d := range j.Debs {
		sum += d.Size
	}
	return sum
}

// prepare resolves the work and fetches whatever of it the corpus lacks.
func (c *corpus) prepare(ctx context.Context, w scenario.Work) (*job, error) {
	if isGenerated(w) {
		return installing(generatedSuite(w.Generated).AMD64), nil
	}
	if err := c.prepareIndexes(ctx); err != nil {
		return nil, err
	}
	key, err := json.Marshal(w)
	if err != nil {
		return nil, err
	}
	saved := filepath.Join(c.home, "jobs", fmt.Sprintf("%x.json", sha256.Sum256(key)))
	j := &job{}
	if err := readJSON(saved, j); !errors.Is(err, fs.ErrNotExist) {
		return j, err
	}
	if j, err = c.resolve(ctx, w); err != nil {
		return nil, fmt.Errorf("resolve the packages: %w", err)
	}
	if err := c.fetchMissing(ctx, j.Debs); err != nil {
		return nil, fmt.Errorf("fetch the packages: %w", err)
	}
	return j, writeJSON(saved, j)
}

func (c *corpus) fetchMissing(ctx context.Context, debs []deb) error {
	var missing []string
	for _, d := range debs {
		if info, err := os.Stat(c.file(d.Path)); err != nil || info.Size() != d.Size {
			missing = append(missing, d.Path)
		}
	}
	log.Printf("fetching %d packages", len(missing))
	return c.download(ctx, missing...)
}

// resolve asks a scratch apt, reading the corpus from disk, what the work comes to.
func (c *corpus) resolve(ctx context.Context, w scenario.Work) (*job, error) {
	apt, err := c.scratchApt(ctx, w)
	defer os.RemoveAll(apt.dir)
	if err != nil {
		return nil, err
	}
	j := &job{Args: []string{"full-upgrade", "-y"}}
	if len(w.Install) > 0 {
		j.Args = append([]string{"install", "-y"}, w.Install...)
	}
	if j.Status, err = installedStatus(ctx, apt, w); err != nil {
		return nil, err
	}
	if err := apt.setStatus(j.Status); err != nil {
		return nil, err
	}
	j.Debs, err = c.wantedDebs(ctx, apt, j.Args)
	return j, err
}

// scratchApt has the corpus's lists. The caller removes its folder.
func (c *corpus) scratchApt(ctx context.Context, w scenario.Work) (apt client, err error) {
	if apt.dir, err = os.MkdirTemp(c.home, "solve"); err != nil {
		return apt, err
	}
	if err := apt.create(c.source(), "", w, &job{}); err != nil {
		return apt, err
	}
	_, err = apt.output(ctx, "apt-get", "update")
	return apt, err
}

// installedStatus makes up the dpkg status of a base system with the work's packages on top.
func installedStatus(ctx context.Context, apt client, w scenario.Work) (string, error) {
	base := []string{"install", "-s", "?priority(required)", "?priority(important)", "?essential"}
	plan, err := apt.output(ctx, "apt-get", slices.Concat(base, w.Installed)...)
	if err != nil {
		return "", err
	}
	var names []string
	for line := range strings.Lines(plan) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "Inst" {
			names = append(names, fields[1])
		}
	}
	slices.Sort(names)
	records, err := apt.output(ctx, "apt-cache", append([]string{"show", "--no-all-versions"}, names...)...)
	return statusOf(records, w), err
}

// statusOf turns apt-cache records into a dpkg status file.
func statusOf(records string, w scenario.Work) string {
	var status strings.Builder
	for i, record := range strings.Split(strings.TrimSpace(records), "\n\n") {
		name, _, _ := strings.Cut(strings.TrimPrefix(record, "Package: "), "\n")
		outdated := w.Outdated > 0 && (i%w.Outdated == 0 || slices.Contains(w.Installed, name))
		for line := range strings.Lines(record + "\n") {
			switch field, _, _ := strings.Cut(line, ":"); field {
			case "Version":
				if outdated {
					line = strings.TrimSpace(line) + "~old\n" // a tilde sorts before the real version
				}
				status.WriteString(line)
			case "Package", "Architecture", "Provides", "Multi-Arch", "Essential":
				status.WriteString(line)
			}
		}
		status.WriteString("Status: install ok installed\n\n")
	}
	return status.String()
}

func (c *corpus) wantedDebs(ctx context.Context, apt client, args []string) ([]deb, error) {
	uris, err := apt.output(ctx, "apt-get", append([]string{"--print-uris", "-qq"}, args...)...)
	if err != nil {
		return nil, err
	}
	var debs []deb
	for line := range strings.Lines(uris) {
		d, err := parseDeb(line, c.source())
		if err != nil {
			return nil, fmt.Errorf("apt's line %q: %w", line, err)
		}
		debs = append(debs, d)
	}
	return debs, nil
}

// parseDeb reads a line of --print-uris: 'URI' NAME SIZE HASH.
func parseDeb(line, source string) (d deb, err error) {
	var uri string
	if _, err := fmt.Sscan(line, &uri, &d.Name, &d.Size); err != nil {
		return d, err
	}
	d.Path, err = url.PathUnescape(strings.TrimPrefix(strings.Trim(uri, "'"), source+"/"))
	return d, err
}
