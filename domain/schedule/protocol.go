package schedule

import (
	"net/netip"
	"time"

	"aptriever/domain/event"
	"aptriever/domain/pool"
	"aptriever/domain/span"
)

// The caller numbers files, errands and clients; the scheduler numbers lines and transfers.
type (
	FileID     uint64
	ErrandID   uint64
	ClientID   uint64
	LineID     uint64
	TransferID uint64
)

// Prefetch is the client of files that nobody waits for. They get what the others leave.
const Prefetch ClientID = 0

// An Event is something that happened.
type Event interface{ apply(s *Scheduler) }

// Wanted says that a client wants a listed file. Only the first for a file needs more than its first five fields.
type Wanted struct {
	File    FileID
	Client  ClientID
	From    netip.Addr // the clients at one address share its turns
	Order   uint64     // the client will read its files in this order
	Later   bool       // but this one after all that are not Later
	Set     *pool.Set
	Origin  *pool.Mirror // always among those tried
	Size    int64
	Arch    string   // "": it belongs to no one architecture
	Changes bool     // a mirror may be in step with another release, so other bytes under its name, or none, are no fault
	Have    span.Set // from an earlier run
	// Withheld keeps the file from the mirrors until it is Recalled.
	Withheld bool
}

// Recalled gives the bytes of a withheld file that have come from elsewhere, unchecked.
type Recalled struct {
	File  FileID
	Bytes span.Span
}

// Left says that a client is gone. Its files that nobody else wants are dropped, unless they are under way.
type Left struct{ Client ClientID }

// Abandoned says that a file cannot be written.
type Abandoned struct {
	File    FileID
	Failure pool.Failure
}

// ErrandWanted asks for one request to one endpoint, whose answer is the caller's business.
type ErrandWanted struct {
	Errand   ErrandID
	Set      *pool.Set
	Endpoint *pool.Endpoint
	Alone    bool // its answer cannot be checked
	Brief    bool // one failed dial ends it
	Wide     bool // it is one of many, as in a crowd
	Crowd    int  // how many clients are connected
}

// ErrandWithdrawn says that an errand's answer is no longer wanted.
type ErrandWithdrawn struct{ Errand ErrandID }

// Dialed ends a Dial.
type Dialed struct {
	Line    LineID
	RTT     time.Duration
	Failure pool.Failure
}

// Answered says that a transfer's head has arrived, whatever its status.
type Answered struct {
	Transfer TransferID
	Closing  bool // the server does not keep connections
}

// Received counts a transfer's next bytes. Kept are those of them that were the first to be written.
type Received struct {
	Transfer TransferID
	Bytes    int64
	Kept     span.Set
}

// Ended ends every Send and SendErrand, also one that was cancelled.
type Ended struct {
	Transfer TransferID
	Failure  pool.Failure
}

// Checked ends a Check, with a checksum for each span that it named for this result.
type Checked struct {
	File  FileID
	Right bool
	Sums  []uint64
}

// Resolved says that a set's endpoints have changed.
type Resolved struct{ Set *pool.Set }

// Woke is the answer to Wake.
type Woke struct{}

// A Command is something to do.
type Command interface{ command() }

// Dial connects a line.
type Dial struct {
	Line     LineID
	Endpoint *pool.Endpoint
	Slot     int
}

// StopDial gives up on a Dial. Its Dialed, if any, is ignored.
type StopDial struct{ Line LineID }

// Send asks for a range of a file.
type Send struct {
	Transfer TransferID
	Endpoint *pool.Endpoint
	Slot     int
	File     FileID
	Range    span.Span
	Alone    bool
	Proven   bool // its bytes are so likely right that a client may have them before the check
}

// SendErrand makes an errand's request.
type SendErrand struct {
	Transfer TransferID
	Slot     int
	Errand   ErrandID
}

// FailErrand ends an errand that was never sent.
type FailErrand struct {
	Errand  ErrandID
	Failure pool.Failure
}

// Cancel withdraws a transfer, and with it its connection.
type Cancel struct {
	Transfer TransferID
	Reason   pool.Failure
}

// Check compares a complete file with its digest.
type Check struct {
	File             FileID
	IfWrong, IfRight []span.Span
}

// Discard forgets bytes of a file, so that they are written again.
type Discard struct {
	File  FileID
	Spans span.Set
}

// Finish ends a file: verified, unless it has a Failure.
type Finish struct {
	File    FileID
	Failure pool.Failure
	Report  *event.Fill
}

// Wake asks for a Woke, in place of any asked for before.
type Wake struct{ At time.Time }

func (Dial) command()       {}
func (StopDial) command()   {}
func (Send) command()       {}
func (SendErrand) command() {}
func (FailErrand) command() {}
func (Cancel) command()     {}
func (Check) command()      {}
func (Discard) command()    {}
func (Finish) command()     {}
func (Wake) command()       {}
