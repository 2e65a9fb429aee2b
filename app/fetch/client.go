package fetch

import (
	"net/netip"
	"sync"
	"sync/atomic"

	"aptriever/domain/schedule"
	"aptriever/ports"
)

const (
	// So many files and bytes are read ahead for a client even if others have taken all the room.
	ownFiles = 16
	ownBytes = 4 << 20
)

// A Client is somebody who reads files one after another. Addresses share the link fairly, and so do the clients at each.
type Client struct {
	engine *Engine
	id     schedule.ClientID
	addr   netip.Addr
	turns  atomic.Uint64

	mu     sync.Mutex
	holds  map[ports.Key]int64 // the sizes of the files fetched for it that it has yet to read
	held   int64
	wanted bool
	left   bool
}

// NewClient makes a client, who must Leave.
func (e *Engine) NewClient(addr netip.Addr) *Client {
	e.clients.Add(1)
	return &Client{engine: e, id: schedule.ClientID(e.serial.Add(1)), addr: addr}
}

// A Turn is a place in a client's order of reading.
type Turn struct {
	client *Client // nil: prefetch
	order  uint64
	later  bool
	// Ahead is set if the client is not waiting yet, so that the file need not be fetched if there is no room.
	Ahead bool
}

// Next gives the turn after those that c has taken.
func (c *Client) Next() Turn { return Turn{client: c, order: c.turns.Add(1), Ahead: true} }

// Prefetch gives a turn for a file that nobody waits for.
func (e *Engine) Prefetch() Turn { return Turn{order: e.serial.Add(1)} }

// Later gives a turn behind all that are not put off in the same way.
func (t Turn) Later() Turn {
	t.later = true
	return t
}

// Now gives t for a client that is waiting.
func (t Turn) Now() Turn {
	t.Ahead = false
	return t
}

// wanted tells the scheduler whose turn it is.
func (t Turn) wanted() schedule.Wanted {
	if t.client == nil {
		return schedule.Wanted{Client: schedule.Prefetch, Order: t.order, Later: t.later}
	}
	return schedule.Wanted{Client: t.client.id, From: t.client.addr, Order: t.order, Later: t.later}
}

// hold keeps a file in the store for the turn's client, and reports whether there is room.
func (t Turn) hold(key ports.Key, size int64) bool {
	c := t.client
	if c == nil {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, held := c.holds[key]; held || c.left {
		return !c.left
	}
	if isOwn := len(c.holds) < ownFiles && c.held+size <= ownBytes; !c.engine.Store.Hold(key, size, t.Ahead && !isOwn) {
		return false
	}
	if c.holds == nil {
		c.holds = map[ports.Key]int64{}
	}
	c.holds[key], c.held, c.wanted = size, c.held+size, true
	return true
}

// Read says that the turn's client has been sent a file.
func (t Turn) Read(key ports.Key) {
	c := t.client
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if size, held := c.holds[key]; held {
		c.held -= size
		delete(c.holds, key)
		c.engine.Store.Release(key)
	}
}

// Waits reports whether files were fetched for c that it has not read.
func (c *Client) Waits() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.holds) > 0
}

// Leave drops the files that only c wants, unless they are under way.
func (c *Client) Leave() {
	c.engine.clients.Add(-1)
	c.mu.Lock()
	holds, wanted := c.holds, c.wanted
	c.holds, c.left = nil, true
	c.mu.Unlock()
	for key := range holds {
		c.engine.Store.Release(key)
	}
	if wanted {
		// A Want that has its hold already must reach the scheduler first.
		c.engine.opening.Lock()
		defer c.engine.opening.Unlock()
		c.engine.step(schedule.Left{Client: c.id})
	}
}
