package endure_test

import (
	"context"
	"sync"
	"time"
)

// A load is work that goes on behind a trial.
type load struct {
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
}

func (s *site) newLoad() *load {
	l := &load{}
	l.ctx, l.cancel = context.WithCancel(s.t.Context())
	s.t.Cleanup(l.stop)
	return l
}

// repeat does some work again and again, with a pause before each time.
func (l *load) repeat(gap time.Duration, work func()) {
	l.workers.Go(func() {
		for pause(l.ctx, gap) {
			work()
		}
	})
}

func (l *load) stop() {
	l.cancel()
	l.workers.Wait()
}

// churn has eight clients upgrade without end, from a repository that changes every two seconds. They expect to be cut off.
func (s *site) churn() *load {
	l := s.newLoad()
	l.repeat(2*time.Second, s.republish)
	for range 8 {
		l.repeat(20*time.Millisecond, func() { _ = s.newClient().upgrade(l.ctx, 4) })
	}
	return l
}

// steady has four clients upgrade without end, with apt's retries. None may fail.
func (s *site) steady(gap time.Duration) *load {
	l := s.newLoad()
	for range 4 {
		l.repeat(gap, func() {
			c := s.newClient()
			c.retries = aptRetries
			if err := c.upgrade(l.ctx, 4); err != nil && l.ctx.Err() == nil {
				s.t.Errorf("a client failed: %v", err)
			}
		})
	}
	return l
}
