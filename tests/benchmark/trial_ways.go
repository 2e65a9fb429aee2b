package main

import (
	"context"
	"fmt"
	"strings"

	"aptriever/tests/benchmark/scenario"
)

// smallWork comes before the scenario's own, and shares no package with it.
var smallWork = scenario.Work{Install: []string{"tmux", "jq", "ncdu"}, Lean: true}

func (c *corpus) prepareSmallJob(ctx context.Context) error {
	_, err := c.prepare(ctx, smallWork)
	return err
}

// A way is one way in, and apt's own seconds at the mirror that it would use instead.
type way struct {
	name      string
	contender contender
	direct    []float64
}

// ways has a machine update and do a small and a large job through each way in, and then a second machine.
func (s *study) ways(ctx context.Context) (figures []figure) {
	small, err := s.corpus.prepare(ctx, smallWork)
	if s.check(err); err != nil {
		return nil
	}
	jobs := []*job{small, s.job}
	steps := []string{"update", describe(small), describe(s.job)}
	floor, _ := s.twoMachines(ctx, s.enter(local, local), jobs)
	for _, w := range s.waysIn(ctx, jobs) {
		cold, warm := s.twoMachines(ctx, w.contender, jobs)
		for i, seconds := range cold {
			figures = append(figures, timed(w.name+", cold: "+steps[i], seconds, w.direct[i], goingDirect, unpromised))
		}
		for i, seconds := range warm {
			figures = append(figures, timed(w.name+", warm: "+steps[i], seconds, floor[i], localMirror, unpromised))
		}
	}
	return figures
}

func describe(j *job) string {
	return fmt.Sprintf("%d packages, %.0f MB", len(j.Debs), float64(j.bytes())/1e6)
}

func (s *study) waysIn(ctx context.Context, jobs []*job) []way {
	secure := s.directBy("https")
	byHTTP, _ := s.twoMachines(ctx, s.directBy("http"), jobs)
	byHTTPS, _ := s.twoMachines(ctx, secure, jobs)
	return []way{
		{"by name", s.enter(aptriever, "name"), byHTTP},
		{"alias", s.byAlias(), byHTTP},
		{"proxy", s.enter(aptrieverProxy, "proxy"), byHTTP},
		{"TLS to the daemon", s.byTLS(), byHTTP},
		{"run", s.byRun(), byHTTP},
		{"embedded https origin", s.onDemand(secure.uri, "embedded"), byHTTPS},
		{"CONNECT", s.byTunnel(secure.uri), byHTTPS},
	}
}

func (s *study) byAlias() contender {
	c := s.enter(aptriever, "alias")
	c.uri = daemonURL + strings.TrimPrefix(mirrorURL(s.scenario, 0), "http:/")
	return c
}

func (s *study) byTLS() contender {
	c := s.enter(aptriever, "tls")
	cert, key, err := s.world.Certificate()
	s.check(err)
	c.daemon = append(c.daemon, "--tls-cert", c.file("cert.pem", string(cert)), "--tls-key", c.file("key.pem", string(key)))
	c.uri = "https://localhost:" + daemonPort + "/" + scenario.Debian
	return c
}

// byRun starts a private daemon for each command.
func (s *study) byRun() contender {
	c := s.enter(aptriever, "run")
	c.uri, c.daemon, c.wrapper = mirrorURL(s.scenario, 0), nil, []string{s.opts.bin, "run", "--config", c.path(aptrieverFile), "--"}
	return c
}

func (s *study) byTunnel(uri string) contender {
	c := s.enter(aptriever, "connect")
	c.uri, c.aptConf, c.caches = uri, `Acquire::https::Proxy "`+daemonURL+`";`, false
	return c
}

// twoMachines gives the seconds of each one's update and jobs. The second comes only to a contender that caches.
func (s *study) twoMachines(ctx context.Context, c contender, jobs []*job) (cold, warm []float64) {
	s.during(ctx, c, func(daemon) {
		if cold = s.updateAndDo(ctx, c, jobs); c.caches {
			warm = s.updateAndDo(ctx, c, jobs)
		}
	})
	return cold, warm
}

func (s *study) updateAndDo(ctx context.Context, c contender, jobs []*job) (seconds []float64) {
	s.work(ctx, c, func(m *machine, ctx context.Context) {
		m.runUpdate(ctx)
		seconds = append(seconds, m.update)
		for _, j := range jobs {
			s.check(m.turnTo(j))
			m.runFetch(ctx)
			seconds = append(seconds, m.fetch)
		}
	})
	return seconds
}
