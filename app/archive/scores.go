package archive

import (
	"context"
	"time"

	"aptriever/app/background"
	"aptriever/app/records"
	"aptriever/domain/pool"
)

const (
	scoresRecord = "scores.json"
	// scoresDelay lets a run end before its scores are written.
	scoresDelay = time.Minute
)

// LoadScores reads the scores that a daemon has left.
func LoadScores(state *records.Book) (scores pool.Scores) {
	if !state.Load(scoresRecord, &scores) || scores.Version != pool.ScoresVersion {
		return pool.Scores{Version: pool.ScoresVersion}
	}
	return scores
}

func (r *Registry) restoreScores() {
	scores := LoadScores(r.State)
	for _, a := range r.named {
		a.set().Restore(scores.Sets[a.set().Name])
	}
}

// saveLater has the scores and the habits written in a while, or at the exit.
func (r *Registry) saveLater() {
	if r.scoring.Swap(true) {
		return
	}
	r.group.Go(func(ctx context.Context) {
		for before := int64(-1); background.Sleep(ctx, r.Engine.Clock, scoresDelay); {
			r.saveScores()
			r.saveHabits()
			if received := r.Engine.Received(); received != before {
				before = received
				continue
			}
			r.scoring.Store(false)
			r.saveHabits()
			return
		}
	})
}

func (r *Registry) saveScores() {
	scores := pool.Scores{Version: pool.ScoresVersion, Sets: map[string][]pool.MirrorScore{}}
	r.Engine.Do(func(now time.Time) {
		for _, a := range r.named {
			scores.Sets[a.set().Name] = a.set().Scores(now)
		}
	})
	r.State.Save(scoresRecord, scores)
}
