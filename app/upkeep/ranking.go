package upkeep

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"aptriever/domain/pool"
	"aptriever/domain/status"
	"aptriever/domain/tuning"
)

// Rankings gives each archive's endpoints, best first, as a daemon with these scores would rank them.
func Rankings(now time.Time, scores pool.Scores, k *tuning.Constants) []status.Archive {
	board, rankings := pool.NewBoard(k), []status.Archive{}
	for _, name := range slices.Sorted(maps.Keys(scores.Sets)) {
		set := board.NewSet(name, membersOf(scores.Sets[name])...)
		set.Restore(scores.Sets[name])
		ranking := status.Archive{Name: name, Mirrors: len(set.Mirrors), Endpoints: []status.Endpoint{}}
		for _, e := range set.Ranking(now, pool.Need{Bytes: k.MaxChunk}) {
			ranking.Endpoints = append(ranking.Endpoints, status.EndpointOf(now, e, k))
		}
		rankings = append(rankings, ranking)
	}
	return rankings
}

// membersOf leaves out the mirrors that had left the set. Its members come first, and share one time.
func membersOf(scores []pool.MirrorScore) (members []pool.Member) {
	for _, score := range scores {
		if u, err := url.Parse(score.URL); err == nil && score.Member.Equal(scores[0].Member) {
			members = append(members, pool.Member{URL: u})
		}
	}
	return members
}
