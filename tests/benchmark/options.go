package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"aptriever/tests/benchmark/scenario"
)

const defaultCorpus = "/var/tmp/aptlab"

// options is the command line, checked.
type options struct {
	scenarios  []*scenario.Scenario
	contenders []string
	trials     []string // in a world; none: the contenders race there too
	corpus     *corpus
	runs       int
	script     string

	bin, toml string   // aptriever, and more configuration for it
	env       []string // more environment for it

	json, markdown, keep bool
}

func parseOptions(args []string, usage io.Writer) (*options, error) {
	o := &options{}
	flags := o.flags(usage)
	only := flags.String("only", "", "the contenders, separated by commas; by default "+strings.Join(contenderNames, ",")+
		"\nA world also has "+strings.Join(worldOnlyNames, ",")+", and with this flag races them instead of running trials")
	trials := flags.String("trials", strings.Join(trialNames(), ","), "the trials that give a world's figures, separated by commas")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	switch {
	case flags.NArg() == 0:
		flags.Usage()
		return nil, errors.New("name at least one scenario")
	case o.runs < 1:
		return nil, errors.New("-n must be at least 1")
	case o.json && o.markdown:
		return nil, errors.New("-json and -markdown exclude each other")
	}
	err := errors.Join(o.loadScenarios(flags.Args()), o.chooseContenders(cmp.Or(*only, strings.Join(contenderNames, ","))))
	if *only == "" && o.bin != "" {
		err = errors.Join(err, o.chooseTrials(*trials))
	}
	return o, errors.Join(err, o.resolvePaths())
}

func (o *options) flags(usage io.Writer) *flag.FlagSet {
	f := flag.NewFlagSet("benchmark", flag.ContinueOnError)
	f.SetOutput(usage)
	f.Usage = func() {
		fmt.Fprintf(usage, "usage: benchmark [flags] SCENARIO...\n\nA scenario is a JSON file or one of: %s.\n\n",
			strings.Join(scenario.Names(), ", "))
		f.PrintDefaults()
	}
	f.StringVar(&o.bin, "bin", "", "the aptriever binary; without it only the peers run")
	f.IntVar(&o.runs, "n", 1, "runs of each contender; the median one is shown, or any failure")
	f.StringVar(&o.toml, "toml", "", "more top-level configuration for aptriever")
	f.Func("env", "`KEY=VALUE` for aptriever's environment; may be repeated", o.addEnv)
	f.BoolVar(&o.json, "json", false, "print a line of JSON for each scenario")
	f.BoolVar(&o.markdown, "markdown", false, "print Markdown tables of all results and ratios; progress goes to stderr")
	f.BoolVar(&o.keep, "keep", false, "keep the run's folder, with logs and events")
	f.StringVar(&o.script, "exec", "", "start the first contender and run this `script` at the site instead,\n"+
		"with $APT_CONFIG, $URI, $RUN and $ARCHIVE set")
	return f
}

func (o *options) addEnv(pair string) error {
	if strings.Index(pair, "=") < 1 {
		return errors.New("want KEY=VALUE")
	}
	o.env = append(o.env, pair)
	return nil
}

func (o *options) loadScenarios(names []string) error {
	for _, name := range names {
		s, err := scenario.Load(name)
		if err != nil {
			return err
		}
		o.scenarios = append(o.scenarios, s)
	}
	return nil
}

func (o *options) chooseContenders(only string) error {
	known := contenderNames
	if !slices.ContainsFunc(o.scenarios, func(s *scenario.Scenario) bool { return s.World == nil }) {
		known = slices.Concat(known, worldOnlyNames)
	}
	for name := range strings.SplitSeq(only, ",") {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no contender %q: these scenarios have %s", name, strings.Join(known, ", "))
		}
		if (o.bin != "" || !isAptriever(name)) && !slices.Contains(o.contenders, name) {
			o.contenders = append(o.contenders, name)
		}
	}
	if len(o.contenders) == 0 {
		return errors.New("aptriever needs -bin")
	}
	return nil
}

func (o *options) chooseTrials(names string) error {
	o.trials = strings.Split(names, ",")
	for _, name := range o.trials {
		if !slices.Contains(trialNames(), name) {
			return fmt.Errorf("no trial %q: there are %s", name, strings.Join(trialNames(), ", "))
		}
	}
	return nil
}

// resolvePaths makes paths absolute, because each daemon runs in a folder of its own.
func (o *options) resolvePaths() error {
	home, err := filepath.Abs(cmp.Or(os.Getenv("LAB_HOME"), defaultCorpus))
	if err != nil {
		return err
	}
	o.corpus = newCorpus(home)
	if o.bin == "" {
		return nil
	}
	if o.bin, err = filepath.Abs(o.bin); err != nil {
		return err
	}
	_, err = exec.LookPath(o.bin)
	return err
}
