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
// Trials measure the promised figures instead, each beside its baseline and its limit. They also need
// apt-mirror, debmirror, debootstrap, rclone, time, wget and wrk. A scenario with a world runs those of
// zero configuration, unless -only is given.
//
//	go run ./tests/benchmark -bin ./aptriever -markdown -trials origin,hits,slow,prefetch
//	go run ./tests/benchmark -bin ./aptriever -trials first,restart
//	go run ./tests/benchmark -bin ./aptriever -trials replicas,wide
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"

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
	for i, p := range opts.plans {
		job, err := p.prepare(ctx, opts.corpus)
		if err != nil {
			return nil, fmt.Errorf("prepare %s: %w", p.scenario.Name, err)
		}
		orders = append(orders, order{Index: i, Job: job})
	}
	return orders, nil
}

// runOrders prints the table even after a failure, as the scenarios before it took minutes.
func runOrders(ctx context.Context, opts *options, orders []order) (err error) {
	var reports []report
	if opts.markdown {
		defer func() { err = errors.Join(err, printText(markdown(reports))) }()
	}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for i, await := range startOrders(ctx, opts, orders, &background) {
		s := opts.plans[i].scenario
		out, err := await()
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		if opts.script != "" {
			continue
		}
		reports = append(reports, newReport(s, orders[i].Job, out))
		if err := reports[i].print(opts); err != nil {
			return err
		}
	}
	return nil
}

// startOrders starts the patient ones at once. Each other runs when it is awaited.
func startOrders(ctx context.Context, opts *options, orders []order, background *sync.WaitGroup) (awaits []func() (outcome, error)) {
	for _, o := range orders {
		await := sync.OnceValues(func() (outcome, error) { return runIsolated(ctx, opts, o) })
		if opts.plans[o.Index].patient {
			background.Go(func() { _, _ = await() })
		}
		awaits = append(awaits, await)
	}
	return awaits
}
