package background_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"aptriever/adapters/sysclock"
	"aptriever/app/background"
)

func TestCloseWaitsForWorkAndStartsNoMore(t *testing.T) {
	g, ended := background.NewGroup(), false
	g.Go(func(ctx context.Context) {
		<-ctx.Done()
		g.Go(func(context.Context) { t.Error("work began in a closed group") })
		ended = true
	})
	if g.Close(); !ended {
		t.Error("Close did not wait")
	}
}

func TestASignalWakesOnlyThoseWhoWaited(t *testing.T) {
	var s background.Signal
	first, second := s.Next(), s.Next()
	s.Raise()
	s.Raise()
	if !background.Done(first) || !background.Done(second) || background.Done(s.Next()) {
		t.Error("it does not")
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if !background.Sleep(ctx, sysclock.Clock{}, time.Second) || background.Sleep(ctx, sysclock.Clock{}, time.Hour) {
			t.Error("it does not")
		}
	})
}

func TestTroubleIsLoggedWhenItStartsAndWhenItEnds(t *testing.T) {
	var log strings.Builder
	trouble := background.Trouble{Log: slog.New(slog.NewTextHandler(&log, nil)), Starts: "broken", Ends: "mended"}
	full := errors.New("full")
	for _, err := range []error{nil, full, full, nil, nil} {
		trouble.Report(err)
	}
	if text := log.String(); strings.Count(text, "broken") != 1 || strings.Count(text, "mended") != 1 {
		t.Errorf("the log is %q", text)
	}
}
