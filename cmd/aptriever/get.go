package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"aptriever/adapters/tomlconfig"
	"aptriever/app/replicate"
	"aptriever/domain/digest"
	"aptriever/domain/replica"
)

type getCommand struct {
	URLs      []string `arg:"" optional:"" name:"url" help:"URLs that end in the same name are mirrors of one file"`
	From      string   `placeholder:"FILE" help:"Read a list: one file a line, with its URLs and perhaps its digest; - is standard input"`
	Output    string   `short:"o" placeholder:"FILE" help:"Name the file. All URLs are then its mirrors"`
	Dir       string   `short:"d" placeholder:"DIR" help:"Folder to download into"`
	SHA256    string   `name:"sha256" xor:"digest" placeholder:"HEX" help:"The file's digest. All URLs are then its mirrors, and are used at once"`
	SHA512    string   `name:"sha512" xor:"digest" placeholder:"HEX" help:"The same with SHA-512"`
	Overwrite bool     `help:"Replace a different file of the same name"`
	MaxRate   string   `placeholder:"RATE" help:"Cap on downloads: bytes a second, or like 10MB or 100Mbit"`
	copyFlags
}

func (*getCommand) Help() string {
	return "Downloads files, and resumes them after an interruption. With a digest, a file comes from all its mirrors at once. " +
		"Exits with 1 if anything failed.\n\n  aptriever get https://a.example/disk.iso https://b.example/pub/disk.iso --sha256 9f86d081..."
}

// Validate implements kong's hook.
func (c *getCommand) Validate() error {
	switch {
	case c.From == "" && len(c.URLs) == 0:
		return errors.New("name a URL, or a list of them with --from")
	case c.From != "" && c.Output+c.SHA256+c.SHA512 != "":
		return errors.New("--output and a digest are for one file, not for a list")
	case strings.Contains(c.From, "://"):
		return errors.New("--from takes a file, not a URL; download the list first")
	case c.Output == "-":
		return errors.New("--output cannot be standard output, as a file is shown only once it is whole")
	}
	return nil
}

func (c *getCommand) Run(ctx context.Context) error {
	job := replicate.Job{Kind: replica.Files, Obsolete: replica.Keep, Overwrite: c.Overwrite}
	name, err := c.place(&job)
	if c.MaxRate != "" && err == nil {
		job.MaxRate, err = tomlconfig.Rate("--max-rate", c.MaxRate)
	}
	if err == nil {
		job.Downloads, err = c.downloads(name)
	}
	if err != nil {
		return usageError{err}
	}
	job.Apt.Suites = ownCodename()
	return c.copy(ctx, job, func(replica.Action) bool { return false })
}

var codenameLine = regexp.MustCompile(`(?m)^(?:VERSION|UBUNTU)_CODENAME="?([a-z]+)"?$`)

// ownCodename gives this machine's release, whose index is the likeliest to list a package that its user asks for.
func ownCodename() (names []string) {
	text, _ := os.ReadFile("/etc/os-release") // a machine with none has no such hint
	for _, match := range codenameLine.FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// place sets the job's folder, and gives the name that the user wants in it, if any.
func (c *getCommand) place(job *replicate.Job) (name string, err error) {
	job.Dir = cmp.Or(c.Dir, ".")
	if c.Output == "" {
		return "", nil
	}
	output := c.Output
	if !filepath.IsAbs(output) {
		output = filepath.Join(job.Dir, output)
	}
	if info, err := os.Stat(output); strings.HasSuffix(c.Output, "/") || err == nil && info.IsDir() {
		return "", fmt.Errorf("--output %s is a folder; name that with --dir", c.Output)
	}
	job.Dir = filepath.Dir(output)
	return filepath.Base(output), nil
}

func (c *getCommand) downloads(name string) ([]replica.Download, error) {
	sum, err := c.digest()
	if err != nil {
		return nil, err
	}
	var files [][]*url.URL
	for i, text := range c.URLs {
		u, err := replica.ParseURL(text)
		if err != nil {
			return nil, err
		}
		if i == 0 || name == "" && sum.IsZero() {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], u)
	}
	downloads, err := c.list()
	for _, urls := range files {
		d, nameErr := replica.NewDownload(name, urls, sum)
		downloads, err = append(downloads, d), cmp.Or(err, nameErr)
	}
	if err != nil {
		return nil, err
	}
	return replica.Join(downloads)
}

func (c *getCommand) digest() (sum digest.Digest, err error) {
	switch {
	case c.SHA256 != "":
		return digest.SHA256.Parse(replica.BareDigest(c.SHA256))
	case c.SHA512 != "":
		return digest.SHA512.Parse(replica.BareDigest(c.SHA512))
	}
	return sum, nil
}

func (c *getCommand) list() (downloads []replica.Download, err error) {
	file := os.Stdin
	if c.From == "" {
		return nil, nil
	} else if c.From != "-" {
		if file, err = os.Open(c.From); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	text, err := tomlconfig.ReadText(file, replica.MaxManifest)
	if err == nil {
		downloads, err = replica.ParseDownloads(string(text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.From, err)
	}
	return downloads, nil
}
