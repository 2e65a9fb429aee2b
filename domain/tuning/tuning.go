// Package tuning holds every tunable number with its reason. They are not configuration: the simulator tunes them.
package tuning

import "time"

const (
	kib = 1 << 10
	mib = 1 << 20
	day = 24 * time.Hour
)

// Constants is passed to every machine, so that the simulator can vary it.
type Constants struct {
	// Pipelines

	Window     float64       // round trips of bytes asked of a line at full speed: one in flight, the rest so that it can grow; 2.5 leaves gaps on far paths
	SlowWindow float64       // the same on a slow link, where more overflows its queue and costs bytes
	RampWindow float64       // the same in slow start, where the measured rate trails the next round's by four times
	Slack      time.Duration // added to every window, for the pauses of a busy machine
	MinWindow  int64         // covers the first four rounds of slow start, before any rate is known
	MaxDepth   int           // requests in a pipeline: a window of tiny packages needs hundreds
	MinChunk   int64         // keeps an answer's header under half a percent of it
	MaxChunk   int64         // bounds what another client's small file waits behind
	Tolerance  float64       // a seat this share later than the best still takes the next bytes, as estimates are no finer

	// Duplicates

	DuplicateGain   float64       // how many times sooner a copy must arrive, as both times are estimates
	DuplicateMargin time.Duration // and by how much, so that a pause of this machine starts none
	Lateness        time.Duration // before the endgame a chunk must be this late, as a client catches up on less
	WasteShare      float64       // of the bytes received, what the endgame's duplicates may waste
	WasteBurst      time.Duration // and how much of the link's time besides: two endgames must stay within a few percent of a small download

	// Seating

	StartSeats       int           // enough ordinary mirrors to fill a gigabit at once: a short run cannot wait for trials
	LeastSeats       int           // so that one mirror's stumble leaves the link full
	MaxSeats         int           // enough for ten gigabits
	SlowSeats        int           // on a slow link: enough connections to fill it under random loss
	ExplorationSeats int           // go to endpoints with no throughput sample, so that a large pool keeps being learned
	SeatRate         float64       // bytes a second that even a modest mirror delivers: a link of less for each seat is crowded
	SeatBytes        int64         // work that makes one more seat worth its handshake
	OriginLines      int           // connections to a sole origin, while they measurably help
	CrowdLines       int           // the same when as many clients wait, who would each have one going direct
	DefaultRate      float64       // bytes a second expected of a mirror when nothing is known of any
	SampleBytes      int64         // the least that makes a throughput sample
	TrialGain        float64       // the change in throughput that a trial of more or fewer seats can tell from noise
	Satellite        time.Duration // a round trip that no path on the ground takes
	SlowLink         float64       // bytes a second under which bytes cost more than round trips, and speculation stops

	// Failures

	MinStall       time.Duration // silence that no healthy path explains, however near
	MinAnswer      time.Duration // the same before a replica's request goes to the next mirror, as a listing may take long to make
	MinDial        time.Duration // allows for one lost SYN
	Patience       time.Duration // for an answer when there is nobody else to ask: twice apt's own
	OutagePatience time.Duration // for a link that went silent: longer than a satellite's two-minute dropout
	Strikes        int           // failures in a row before a bench: one or two happen to good mirrors
	Bench          time.Duration // the first bench for failures; it doubles while they go on
	LongBench      time.Duration // for a definitive fault, and the most that doubling reaches
	MaxEndpoints   int           // that one file tries, so that a file nobody has does not visit a whole pool

	// Releases

	Freshness       time.Duration // lag up to this is an ordinary sync schedule
	ObservationLife time.Duration // a verdict older than this says nothing
	SecurityWait    time.Duration // how long a security suite's election waits for its origin
	Confirmed       time.Duration // how long a confirmed release vouches for hits, outside the pools
	SweepWidth      int           // probes at once: few enough not to disturb a download
	SweepEvery      time.Duration // mirrors come and go over weeks

	// Clients

	VerifyFirst time.Duration // a client waits this long for a verified file before it is given a growing one
	StreamFrom  int64         // from this size a file takes a client so long that it had better read along
	LaterFrom   int64         // apt is sent back a second time for a package of this size, and so reads the small ones during slow start
	Grace       time.Duration // a list outlives its connection by this, as apt reconnects after a cut
	Drip        time.Duration // a waiting client gets a byte this often: apt gives up after 30 s of silence
}

// Default gives the constants that the daemon runs with.
func Default() *Constants {
	return &Constants{
		Window:     3.5,
		SlowWindow: 2.2,
		RampWindow: 6,
		Slack:      30 * time.Millisecond,
		MinWindow:  192 * kib,
		MaxDepth:   256,
		MinChunk:   64 * kib,
		MaxChunk:   4 * mib,
		Tolerance:  0.15,

		DuplicateGain:   1.5,
		DuplicateMargin: 30 * time.Millisecond,
		Lateness:        100 * time.Millisecond,
		WasteShare:      0.004,
		WasteBurst:      5 * time.Millisecond,

		StartSeats:       14,
		LeastSeats:       4,
		MaxSeats:         96,
		SlowSeats:        6,
		ExplorationSeats: 2,
		SeatRate:         2.5e6,
		SeatBytes:        32 * kib,
		OriginLines:      4,
		CrowdLines:       16,
		DefaultRate:      10e6,
		SampleBytes:      256 * kib,
		TrialGain:        0.04,
		Satellite:        500 * time.Millisecond,
		SlowLink:         500e3,

		MinStall:       time.Second,
		MinAnswer:      5 * time.Second,
		MinDial:        2 * time.Second,
		Patience:       time.Minute,
		OutagePatience: 3 * time.Minute,
		Strikes:        3,
		Bench:          30 * time.Second,
		LongBench:      time.Hour,
		MaxEndpoints:   24,

		Freshness:       day,
		ObservationLife: 7 * day,
		SecurityWait:    time.Second,
		Confirmed:       5 * time.Minute,
		SweepWidth:      32,
		SweepEvery:      7 * day,

		VerifyFirst: time.Second,
		StreamFrom:  4 * mib,
		LaterFrom:   64 * kib,
		Grace:       2 * time.Second,
		Drip:        10 * time.Second,
	}
}
