package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/world"
)

// A client is one machine's apt with stock download settings, confined to a folder.
type client struct{ dir string }

// confinement keeps apt away from the machine's own files; "@" stands for the client's
// folder. Valid-Until is ignored because the corpus is kept for longer than that.
const confinement = `Dir::Etc::Parts "@/empty";
Dir::Etc::Main "@/none";
Dir::Etc::SourceList "@/sources.list";
Dir::Etc::SourceParts "@/empty";
Dir::Etc::PreferencesParts "@/empty";
Dir::State "@";
Dir::State::Status "@/status";
Dir::Cache "@/cache";
Dir::Log "@";
APT::Sandbox::User "root";
APT::Update::Error-Mode "any";
Acquire::Check-Valid-Until "false";
`

func (c client) create(uri, conf string, w scenario.Work, j *job) error {
	for _, dir := range []string{"lists/partial", "cache/archives/partial", "empty"} {
		if err := os.MkdirAll(filepath.Join(c.dir, dir), 0o755); err != nil {
			return err
		}
	}
	return errors.Join(
		c.setStatus(j.Status),
		writeFile(filepath.Join(c.dir, "sources.list"), sourcesList(uri, w, j)),
		writeFile(filepath.Join(c.dir, "apt.conf"), c.aptConf(w)+conf+"\n"),
	)
}

func (c client) setStatus(status string) error {
	return writeFile(filepath.Join(c.dir, "status"), status)
}

func sourcesList(uri string, w scenario.Work, j *job) string {
	suites, components := corpusSuites, corpusComponents
	if w.Lean {
		suites, components = suites[:1], components[:1]
	}
	if j.Suites != nil {
		suites = j.Suites
	}
	var list strings.Builder
	for _, suite := range suites {
		fmt.Fprintf(&list, "deb [signed-by=%s] %s %s %s\n", world.DebianKeyring, uri, suite, strings.Join(components, " "))
	}
	return list.String()
}

func (c client) aptConf(w scenario.Work) string {
	language := "en"
	if w.Lean {
		language = "none"
	}
	return strings.ReplaceAll(confinement, "@", c.dir) +
		fmt.Sprintf("Acquire::Languages %q;\nAPT::Install-Recommends \"%t\";\n", language, w.Recommends)
}

func (c client) env() []string {
	return append(environment(c.dir), "APT_CONFIG="+filepath.Join(c.dir, "apt.conf"))
}

func (c client) archives() string { return filepath.Join(c.dir, "cache/archives") }

func (c client) output(ctx context.Context, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = c.env()
	return output(cmd)
}

// verify checks that every file of the job arrived, byte for byte.
func (c client) verify(j *job, from *corpus) error {
	for _, d := range j.Debs {
		if err := from.verify(d.Path, filepath.Join(c.archives(), d.Name)); err != nil {
			return err
		}
	}
	return nil
}
