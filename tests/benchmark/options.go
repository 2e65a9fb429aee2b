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
	plans      []plan
	contenders []string
	corpus     *corpus
	runs       int
	shrink     int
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
	trials := flags.String("trials", "", "measure figures instead: trials or their groups, separated by commas, or all.\n"+
		"Each runs in its own scenario, unless some are named"+trialHelp())
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	switch {
	case flags.NArg() == 0 && *trials == "":
		flags.Usage()
		return nil, errors.New("name at least one scenario, or some trials")
	case *trials != "" && (o.bin == "" || *only != "" || o.script != ""):
		return nil, errors.New("-trials needs -bin, and excludes -only and -exec")
	case min(o.runs, o.shrink) < 1:
		return nil, errors.New("-n and -shrink must be at least 1")
	case o.json && o.markdown:
		return nil, errors.New("-json and -markdown exclude each other")
	}
	var err error
	if *trials != "" {
		o.plans, err = planTrials(*trials, flags.Args())
	} else {
		o.plans, err = planScenarios(flags.Args(), *only == "" && o.bin != "")
	}
	return o, errors.Join(err, o.chooseContenders(cmp.Or(*only, strings.Join(contenderNames, ","))), o.resolvePaths())
}

func (o *options) flags(usage io.Writer) *flag.FlagSet {
	f := flag.NewFlagSet("benchmark", flag.ContinueOnError)
	f.SetOutput(usage)
	f.Usage = func() {
		fmt.Fprintf(usage, "usage: benchmark [flags] [SCENARIO...]\n\nA scenario is a JSON file or one of: %s.\n\n",
			strings.Join(scenario.Names(), ", "))
		f.PrintDefaults()
	}
	f.StringVar(&o.bin, "bin", "", "the aptriever binary; without it only the peers run")
	f.IntVar(&o.runs, "n", 1, "runs of each contender; the median one is shown, or any failure")
	f.IntVar(&o.shrink, "shrink", 1, "for a quick try: divide the generated work of the replicas' trials and of commands by this")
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

func (o *options) chooseContenders(only string) error {
	known := contenderNames
	if !slices.ContainsFunc(o.plans, func(p plan) bool { return p.scenario.World == nil }) {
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
