// Package schedule decides which bytes of which file each connection is asked for, over all files and clients.
// It knows files, sizes and endpoints, and nothing of apt. It hears counts, never payload.
package schedule

import (
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/tuning"
)

const (
	// planEvery spares a plan for each read of each socket: no window drains this fast.
	planEvery = 2 * time.Millisecond
	// idleLife is how long seats outlive their work, so that a client which asks for one file at a time keeps them.
	idleLife = 30 * time.Second
)

// A Scheduler is a state machine. The same events at the same times give the same commands.
type Scheduler struct {
	k   *tuning.Constants
	now time.Time
	out []Command

	crews     []*crew // at work
	resting   []*crew // longest first
	crewOf    map[*pool.Set]*crew
	lines     map[lineKey]*line
	busy      []*line // dialling, or with requests to answer or errands to send
	files     map[FileID]*file
	errands   map[ErrandID]*errand
	transfers map[TransferID]*transfer

	ration  ration
	serial  uint64 // the last line or transfer number
	changed bool   // something other than progress has happened since the last plan
	planned time.Time
	ticked  time.Time
	wake    time.Time // the Wake that is outstanding
}

// New makes a scheduler with nothing to do.
func New(k *tuning.Constants) *Scheduler {
	return &Scheduler{
		k:         k,
		crewOf:    map[*pool.Set]*crew{},
		lines:     map[lineKey]*line{},
		files:     map[FileID]*file{},
		errands:   map[ErrandID]*errand{},
		transfers: map[TransferID]*transfer{},
	}
}

// Step takes what happened and gives what to do. The commands are the caller's to keep.
func (s *Scheduler) Step(now time.Time, e Event) []Command {
	s.now, s.out = now, nil
	_, progress := e.(Received)
	s.changed = !progress
	e.apply(s)
	if s.changed || now.Sub(s.planned) >= planEvery {
		s.plan()
	}
	return s.out
}

// Idle reports whether nothing is wanted or under way.
func (s *Scheduler) Idle() bool {
	return len(s.files) == 0 && len(s.errands) == 0 && len(s.transfers) == 0
}

func (s *Scheduler) do(c Command) { s.out = append(s.out, c) }

func (s *Scheduler) number() uint64 {
	s.serial++
	return s.serial
}

func (Woke) apply(*Scheduler) {}

func (e Resolved) apply(s *Scheduler) {
	if c := s.crewOf[e.Set]; c != nil {
		c.reseatAt = time.Time{}
	}
}

func (s *Scheduler) plan() {
	s.planned = s.now
	if s.now.Sub(s.ticked) >= s.tickEvery() {
		s.tick()
	}
	for _, c := range s.crews {
		s.runErrands(c)
		s.seat(c)
		s.assign(c)
	}
	s.rotateCrews()
	s.setWake()
}

// tick does what depends on time passing, which costs a look at every transfer.
func (s *Scheduler) tick() {
	s.ticked = s.now
	s.busy = slices.DeleteFunc(s.busy, (*line).unlist)
	for _, l := range slices.Clone(s.busy) {
		s.watch(l)
	}
	for _, c := range s.crews {
		s.tune(c)
		s.duplicate(c)
	}
}

// tickEvery is a fraction of the shortest round trip in use: nothing can be corrected faster.
func (s *Scheduler) tickEvery() time.Duration {
	every := 100 * time.Millisecond
	for _, l := range s.busy {
		every = min(every, l.rtt()/4)
	}
	return max(every, 5*time.Millisecond)
}

func (s *Scheduler) setWake() {
	if len(s.crews) == 0 && len(s.busy) == 0 {
		return
	}
	at := s.ticked.Add(s.tickEvery())
	if !s.wake.After(s.now) || at.Before(s.wake) {
		s.wake = at
		s.do(Wake{at})
	}
}

// rotateCrews retires the crews that have no work, and lets another go first at the lines that they share.
func (s *Scheduler) rotateCrews() {
	s.crews = slices.DeleteFunc(s.crews, func(c *crew) bool {
		if c.hasWork() {
			return false
		}
		c.rest(s.now)
		s.resting = append(s.resting, c)
		return true
	})
	if len(s.crews) > 1 {
		s.crews = append(s.crews[1:], s.crews[0])
	}
}

// crew gives the crew of a set, and puts it to work.
func (s *Scheduler) crew(set *pool.Set) *crew {
	for len(s.resting) > 0 && s.now.Sub(s.resting[0].rested) > idleLife {
		s.disband(s.resting[0])
		s.resting = s.resting[1:]
	}
	c := s.crewOf[set]
	if c == nil {
		c = newCrew(set, s.k)
		s.crewOf[set] = c
	}
	if !c.working {
		s.resting = slices.DeleteFunc(s.resting, func(other *crew) bool { return other == c })
		c.tuner.follow(set, s.k)
		c.start(s.now)
		s.crews = append(s.crews, c)
	}
	return c
}

func (s *Scheduler) disband(c *crew) {
	for len(c.seats) > 0 {
		s.unseat(c, c.seats[0])
	}
	delete(s.crewOf, c.set)
}
