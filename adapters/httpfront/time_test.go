package httpfront

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/ports"
)

const apt = "User-Agent: Debian APT-HTTP/1.3"

func after(delay time.Duration, answer answerFunc) *app {
	return newApp(func(ctx context.Context, r ports.Request) ports.Answer {
		time.Sleep(delay)
		return answer(ctx, r)
	})
}

func TestAptIsKeptWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, _ := connectByPipe(t, after(45*time.Second, serveFile(t, "whole", false)))
		h := c.say(get("/slow", apt, "Range: bytes=2-")).want(200, "whole")
		equal(t, "lines trickled", len(h["X-Aptriever-Waiting"]), 2)
		c.say(get("/slow", "User-Agent: curl", "Range: bytes=2-")).want(206, "ole")
	})
}

func TestErrorAfterAnEarly200Cuts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := after(25*time.Second, always(ports.Answer{Status: 404}).answer)
		c, _ := connectByPipe(t, a)
		equal(t, "sent", c.say(get("/slow", apt)).rest(), committedLine)
		equal(t, "done", <-a.done, "/slow 404 0 cut=true")
	})
}

func TestSilentClientsAreClosed(t *testing.T) {
	for said, want := range map[string]time.Duration{"\r\n": idleLimit, "GET / HT": headTime} {
		synctest.Test(t, func(t *testing.T) {
			c, _ := connectByPipe(t, newApp(echo))
			began := time.Now()
			c.say(said).rest()
			equal(t, "closed after", time.Since(began), want)
		})
	}
}

func TestOnlyAClientThatStopsReadingIsCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newApp(serveFile(t, strings.Repeat("x", 1<<20), false))
		c, _ := connectByPipe(t, a)
		c.say(get("/")).head("GET")
		for range 5 {
			time.Sleep(stallLimit - time.Second)
			_, err := io.ReadFull(c.Conn, make([]byte, 10))
			must(t, err)
		}
		equal(t, "done", <-a.done, "/ 200 50 cut=true")
	})
}

func TestShutdown(t *testing.T) {
	for name, test := range map[string]struct {
		app           *app
		request, last string
		takes         time.Duration
	}{
		"closes the idle":       {newApp(echo), "\r\n", "", 0},
		"lets an answer finish": {after(time.Second, echo), get("/slow"), "/slow\n", time.Second},
		"cuts the rest":         {newApp(untilLeft), get("/slow"), "", shutdownGrace},
	} {
		synctest.Test(t, func(t *testing.T) {
			c, stop := connectByPipe(t, test.app)
			c.say(test.request)
			synctest.Wait()
			began := time.Now()
			go stop()
			_, body, _ := strings.Cut(c.rest(), "\r\n\r\n")
			equal(t, name, body, test.last)
			equal(t, name, time.Since(began), test.takes)
			synctest.Wait()
		})
	}
}
