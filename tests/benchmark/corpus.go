package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	corpusSuites     = []string{"bookworm", "bookworm-updates"}
	corpusComponents = []string{"main", "contrib", "non-free-firmware"}

	// indexLine matches a release file's SHA-256 entry for an index that the clients ask for.
	indexLine = regexp.MustCompile(`(?m)^ ([0-9a-f]{64}) +\d+ ((?:` + strings.Join(corpusComponents, "|") +
		`)/(?:binary-(?:amd64|all)/Packages|i18n/Translation-en)\.xz)$`)
)

// A corpus is a real slice of Debian: signed release files, indexes and packages,
// fetched once by this machine's own apt and laid out as a mirror.
//
//	debian/       the mirror
//	jobs/         each Work, resolved
//	crowded/      a store of a million entries
//	NAME.done     present once that preparation is complete
type corpus struct {
	home string
	sums sync.Map
}

func newCorpus(home string) *corpus { return &corpus{home: home} }

// file gives the place on disk of a path in the archive.
func (c *corpus) file(name string) string { return filepath.Join(c.home, "debian", name) }

// source is the mirror as apt reads it from disk.
func (c *corpus) source() string { return "copy:" + c.file("") }

// sum gives a file's SHA-256. It remembers, as every run checks every package.
func (c *corpus) sum(name string) (string, error) {
	if sum, ok := c.sums.Load(name); ok {
		return sum.(string), nil
	}
	sum, err := fileSum(c.file(name))
	if err == nil {
		c.sums.Store(name, sum)
	}
	return sum, err
}

// verify checks a copy of one file, byte for byte.
func (c *corpus) verify(name, copied string) error {
	want, err := c.sum(name)
	if err != nil {
		return err
	}
	got, err := fileSum(copied)
	if err == nil && got != want {
		err = fmt.Errorf("%s has wrong bytes", copied)
	}
	return err
}

// once does a piece of preparation unless an earlier run has finished it.
func (c *corpus) once(name string, prepare func() error) error {
	done := filepath.Join(c.home, name+".done")
	if _, err := os.Stat(done); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	log.Print("preparing ", name, " in ", c.home)
	if err := prepare(); err != nil {
		return err
	}
	return writeFile(done, "")
}

func (c *corpus) prepareIndexes(ctx context.Context) error {
	return c.once("indexes", func() error {
		for _, suite := range corpusSuites {
			if err := c.fetchSuite(ctx, path.Join("dists", suite)); err != nil {
				return fmt.Errorf("fetch %s: %w", suite, err)
			}
		}
		return nil
	})
}

func (c *corpus) fetchSuite(ctx context.Context, dir string) error {
	name := path.Join(dir, "InRelease")
	if err := c.download(ctx, name); err != nil {
		return err
	}
	release, err := os.ReadFile(c.file(name))
	if err != nil {
		return err
	}
	for _, entry := range indexLine.FindAllStringSubmatch(string(release), -1) {
		if err := c.fetchIndex(ctx, path.Join(dir, entry[2]), entry[1]); err != nil {
			return err
		}
	}
	return nil
}

func (c *corpus) fetchIndex(ctx context.Context, name, want string) error {
	if err := c.download(ctx, name); err != nil {
		return err
	}
	got, err := fileSum(c.file(name))
	if err != nil {
		return err
	}
	if got != want {
		return fmt.Errorf("%s changed while it was fetched: run again", name)
	}
	return hardLink(c.file(name), c.file(path.Join(path.Dir(name), "by-hash/SHA256", want)))
}

// download goes through apt's helper, which knows this machine's proxies and certificates.
func (c *corpus) download(ctx context.Context, names ...string) error {
	base, err := archiveURI(ctx)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(names, 100) {
		args := []string{"-o", "APT::Sandbox::User=root", "download-file"}
		for _, name := range batch {
			if err := os.MkdirAll(filepath.Dir(c.file(name)), 0o755); err != nil {
				return err
			}
			args = append(args, base+"/"+name, c.file(name), "")
		}
		if _, err := output(exec.CommandContext(ctx, "/usr/lib/apt/apt-helper", args...)); err != nil {
			return err
		}
	}
	return nil
}

// archiveURI is where this machine gets Debian.
func archiveURI(ctx context.Context) (string, error) {
	out, err := output(exec.CommandContext(ctx, "apt-get", "indextargets", "--no-release-info",
		"--format", "$(REPO_URI)", "Release: "+corpusSuites[0]))
	if err != nil {
		return "", err
	}
	uris := strings.Fields(out)
	if len(uris) == 0 {
		return "", fmt.Errorf("this machine's apt has no source for %s", corpusSuites[0])
	}
	return strings.TrimSuffix(uris[0], "/"), nil
}
