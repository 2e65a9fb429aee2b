// Package replicate keeps replicas: it surveys an upstream, has the domain draw a plan, and carries that out through the engine.
package replicate

import (
	"context"
	"errors"
	"io"
	"net/netip"
	"sync"
	"time"

	"aptriever/app/archive"
	"aptriever/app/background"
	"aptriever/app/fetch"
	"aptriever/app/records"
	"aptriever/domain/config"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/replica"
	"aptriever/ports"
)

var errInterrupted = errors.New("interrupted; the next run goes on from here")

// Parts are what one run works with.
type Parts struct {
	Engine     *fetch.Engine
	Archives   *archive.Registry
	State      *records.Book
	Decompress ports.Decompress
	Folder     ports.Folder
}

// A Job is one run's orders.
type Job struct {
	config.Replica
	Downloads []replica.Download // of the kind Files
	DryRun    bool
	Observer
}

// An Observer follows a run. Its methods may be called from many goroutines.
type Observer interface {
	// Expect gives the bytes to be fetched, as far as they are known.
	Expect(bytes int64)
	// Begin starts a file, whose size may be negative for unknown. Its bytes are counted by add.
	Begin(name replica.Name, size int64) (add func(bytes int), end func())
	// Saw says what became of a file, or would have.
	Saw(name replica.Name, size int64, action replica.Action)
}

// An upstream is one kind of source.
type upstream interface {
	// survey lists its files. An error ends the run.
	survey(ctx context.Context, found *replica.Survey) error
	// obtain brings a file into a draft.
	obtain(ctx context.Context, f replica.File, turn fetch.Turn) (staged, pool.Failure)
	// lacks takes a file that could not be had.
	lacks(f replica.File, failure pool.Failure)
	// publish publishes the manifests that have no hole, and reports whether that would make the rest obsolete.
	publish(ctx context.Context) (disposes bool)
}

type run struct {
	Parts
	Job
	origin   archive.Direct
	client   *fetch.Client
	plan     *replica.Plan
	surveyed bool // all of upstream

	helpers    sync.WaitGroup // ask ahead for what may be needed
	committing sync.Mutex

	mu      sync.Mutex
	report  replica.Report
	holes   replica.Manifests // those that cannot be published
	pending []waiter
	waiting []waiter
}

// Run brings a replica up to date.
func (p Parts) Run(ctx context.Context, job Job) *replica.Report {
	began := p.Engine.Clock.Now()
	r := &run{Parts: p, Job: job, client: p.Engine.NewClient(netip.Addr{}), report: replica.Report{Kind: job.Kind, Failures: []replica.Failure{}}}
	defer r.client.Leave()
	p.Engine.Ration(job.MaxRequests)
	if err := r.sync(ctx); ctx.Err() != nil {
		r.report.Fail("", errInterrupted, true)
	} else if err != nil {
		r.report.Fail("", err, true)
	}
	r.report.Finish(p.Engine.Received(), p.Engine.Clock.Now().Sub(began))
	return &r.report
}

func (r *run) upstream() upstream {
	if r.Kind == replica.Files {
		return &downloads{plain: plain{r}}
	}
	r.origin = r.Archives.Direct(r.ArchiveName())
	switch r.Kind {
	case replica.Apt:
		return &apt{run: r, lacking: map[replica.Name]error{}}
	case replica.Feed:
		return &feed{plain: plain{r}}
	default:
		return &tree{plain: plain{r}}
	}
}

func (r *run) sync(ctx context.Context) error {
	defer r.helpers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	up := r.upstream()
	if err := r.draw(ctx, up); err != nil {
		return err
	}
	r.refuse(r.plan.Fetch.Refusals)
	for f := range r.plan.Current.All {
		r.count(f.Name, f.Size, replica.Current)
	}
	r.applyAll(&r.plan.Notes, replica.Note, "")
	if err := r.fetchAll(ctx, up); err != nil {
		return err
	}
	if up.publish(ctx) && r.holes == 0 && ctx.Err() == nil {
		r.dispose()
	}
	if r.surveyed && ctx.Err() == nil {
		r.Folder.Tidy(r.report.Failed == 0)
	}
	return nil
}

// draw makes the plan, or says why it is not to be carried out.
func (r *run) draw(ctx context.Context, up upstream) (err error) {
	survey := &replica.Survey{Covers: r.Selects}
	if err := up.survey(ctx, survey); err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	if r.plan, err = replica.Draw(r.Engine.Clock.Now(), &r.Terms, survey, disk{r.Folder, ctx.Done()}); err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	r.surveyed = !survey.Incomplete && r.holes == 0
	free, err := r.Folder.Free()
	if err = errors.Join(err, r.plan.Shrinks(&r.Terms), r.plan.Fits(free)); err != nil && r.DryRun {
		r.fail("", 0, err) // what would be done is still worth showing
		return nil
	}
	return err
}

// disk is a replica.Disk.
type disk struct {
	ports.Folder
	stop <-chan struct{}
}

func (d disk) Hash(name replica.Name, algorithm digest.Algorithm) (sum digest.Digest) {
	if background.Done(d.stop) || !algorithm.Valid() {
		return sum
	}
	blob, err := d.Open(name)
	if err != nil {
		return sum
	}
	defer blob.Close()
	h := algorithm.New()
	if _, err := io.Copy(h, blob.File); err != nil {
		return sum
	}
	return algorithm.FromBytes(h.Sum(nil))
}

// fail reports a file, and holds back the manifests that list it.
func (r *run) fail(name replica.Name, listedBy replica.Manifests, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holes |= listedBy
	r.report.Fail(name, err, name == "")
}

func (r *run) refuse(refusals []replica.Refusal) {
	for _, refusal := range refusals {
		r.fail(refusal.Name, refusal.ListedBy, refusal.Err)
	}
}

// hold says why a manifest is not published.
func (r *run) hold(name replica.Name, number replica.Manifests, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holes |= number
	r.report.Fail(name, err, true)
}

func (r *run) count(name replica.Name, size int64, action replica.Action) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Count(action, size)
	r.Saw(name, size, action)
}

func (r *run) now() time.Time { return r.Engine.Clock.Now().Truncate(time.Second) }
