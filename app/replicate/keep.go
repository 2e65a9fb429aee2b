package replicate

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/app/background"
	"aptriever/app/records"
	"aptriever/domain/config"
	"aptriever/domain/event"
	"aptriever/domain/replica"
	"aptriever/domain/status"
	"aptriever/ports"
)

// A Runner makes one run, with a folder and an engine of its own, so that no replica waits for another.
type Runner func(ctx context.Context, job Job) *replica.Report

// Keeping is what a daemon needs to keep its replicas.
type Keeping struct {
	Config  *config.Config
	Run     Runner
	NewView func(dir string) ports.View
	State   *records.Book
	Clock   ports.Clock
	Events  ports.Events
	Log     *slog.Logger
}

// Replicas are those of a daemon.
type Replicas struct {
	Keeping
	views map[string]ports.View

	mu     sync.Mutex
	polled []*polled
}

type polled struct {
	config.Replica
	status status.Replica

	expected, received atomic.Int64 // bytes, in the run under way
}

// Keep opens the configured replicas for reading. It starts no run.
func Keep(k Keeping) *Replicas {
	all := &Replicas{Keeping: k, views: map[string]ports.View{}}
	for _, c := range k.Config.Replicas {
		if all.views[c.Name] = k.NewView(c.Dir); c.PollInterval > 0 && !k.Config.Offline {
			p := &polled{Replica: c}
			k.State.Load(p.record(), &p.status)
			p.status.Name, p.status.Kind, p.status.Interval = c.Name, string(c.Kind), c.PollInterval
			all.polled = append(all.polled, p)
		}
	}
	return all
}

func (p *polled) record() string { return "replicas/" + records.Name(p.Name+" "+p.Dir) }

// View gives the replica of a name, or nil.
func (all *Replicas) View(name string) ports.View { return all.views[name] }

// Status describes the replicas that are polled.
func (all *Replicas) Status() (list []status.Replica) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, p := range all.polled {
		list = append(list, p.status)
	}
	return list
}

// Poll keeps each replica up to date until ctx ends.
func (all *Replicas) Poll(ctx context.Context) {
	var workers sync.WaitGroup
	for _, p := range all.polled {
		workers.Go(func() {
			trouble := background.Trouble{Log: all.Log.With("replica", p.Name), Starts: "a replica's run has failed", Ends: "a replica is up to date again"}
			for background.Sleep(ctx, all.Clock, all.runOnce(ctx, p, &trouble)) {
			}
		})
	}
	workers.Wait()
}

// runOnce gives the pause until the next run.
func (all *Replicas) runOnce(ctx context.Context, p *polled, trouble *background.Trouble) time.Duration {
	began := all.Clock.Now()
	all.update(p, func(s *status.Replica) { s.Running = true })
	defer p.Expect(0)
	report := all.Run(ctx, Job{Replica: p.Replica, Observer: p})
	if ctx.Err() != nil {
		return 0
	}
	err, before := report.Err(), p.status.Trouble
	trouble.Report(err)
	all.Events.Record(eventOf(p.Name, began, report))
	all.State.Save(p.record(), all.update(p, func(s *status.Replica) {
		if s.Running, s.Trouble = false, ""; err != nil {
			s.Trouble = err.Error()
		} else {
			s.LastGood = all.Clock.Now()
		}
		if files := report.New + report.Changed + report.Current; err == nil || files > s.Files {
			s.Files, s.Bytes = files, report.Bytes
		}
	}))
	return replica.Pause(p.PollInterval, all.Clock.Now().Sub(began), p.status.Trouble, before)
}

func (all *Replicas) update(p *polled, change func(*status.Replica)) status.Replica {
	all.mu.Lock()
	defer all.mu.Unlock()
	change(&p.status)
	return p.status
}

func eventOf(name string, began time.Time, report *replica.Report) *event.Sync {
	row := &event.Sync{
		Kind: event.KindSync, Time: began, Archive: name, Duration: event.Millis(report.Seconds * 1000), Outcome: event.OK,
		Tally: report.Tally,
	}
	if err := report.Err(); err != nil {
		row.Outcome, row.Reason = event.Failed, err.Error()
	}
	return row
}

// Fills describes each run that is downloading as one large file.
func (all *Replicas) Fills() (fills []status.Fill) {
	for _, p := range all.polled {
		if size := p.expected.Load(); size > 0 {
			fills = append(fills, status.Fill{Archive: p.Name, Name: "the replica's new files", Size: size, Have: min(p.received.Load(), size)})
		}
	}
	return fills
}

// Expect implements Observer.
func (p *polled) Expect(bytes int64) {
	p.expected.Store(bytes)
	p.received.Store(0)
}

// Begin implements Observer.
func (p *polled) Begin(replica.Name, int64) (add func(int), end func()) {
	return func(bytes int) { p.received.Add(int64(bytes)) }, func() {}
}

// Saw implements Observer.
func (*polled) Saw(replica.Name, int64, replica.Action) {}
