// Command benchmark times real apt, fetching real Debian-signed packages, through
// aptriever and its peers.
//
// The mirrors and the site sit in two network namespaces with no way out, joined by
// an emulated wire. It needs root on Debian 12, with apt-cacher-ng, aria2, nginx-light
// and iproute2. The first run of a scenario downloads its packages with the machine's
// own apt into $LAB_HOME (default /var/tmp/aptlab).
//
//	go run ./tests/benchmark -bin ./aptriever -n 3 -only local,best,aptriever small far
//
// A scenario with a world gives the figures of zero configuration instead, each beside its baseline.
//
//	go run ./tests/benchmark -bin ./aptriever -trials first,restart world
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"

	"aptriever/tests/world"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("benchmark: ")
	opts, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	}
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}
	if err := run(opts); err != nil {
		log.Print(err)
		os.Exit(1)
	}
}

func run(opts *options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, unix.SIGTERM)
	defer stop()
	if dir, isolated := world.Isolated(); isolated {
		return workIsolated(ctx, opts, dir)
	}
	if os.Geteuid() != 0 {
		return errors.New("network namespaces need root")
	}
	orders, err := prepareOrders(ctx, opts)
	if err != nil {
		return err
	}
	return runOrders(ctx, opts, orders)
}

// prepareOrders does all downloading first, so that a failure does not come an hour in.
func prepareOrders(ctx context.Context, opts *options) ([]order, error) {
	var orders []order
	for _, s := range opts.scenarios {
		job, err := opts.corpus.prepare(ctx, s.Work)
		if err != nil {
			return nil, fmt.Errorf("prepare %s: %w", s.Name, err)
		}
		orders = append(orders, order{Index: len(orders), Job: job})
	}
	return orders, nil
}

// runOrders prints the table even after a failure, as the scenarios before it took minutes.
func runOrders(ctx context.Context, opts *options, orders []order) (err error) {
	var reports []report
	if opts.markdown {
		defer func() { err = errors.Join(err, printText(markdown(reports))) }()
	}
	for i, o := range orders {
		s := opts.scenarios[i]
		out, err := runIsolated(ctx, opts, o)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		if opts.script != "" {
			continue
		}
		reports = append(reports, newReport(s, o.Job, out))
		if err := reports[i].print(opts); err != nil {
			return err
		}
	}
	return nil
}
