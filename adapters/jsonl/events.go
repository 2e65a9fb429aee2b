// Package jsonl keeps the wide events in rotated files, one JSON object a line, and reads them back.
package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"aptriever/domain/event"
)

const (
	// flushDelay gathers a batch, so that a busy daemon wakes the writer a few times a second, not for each row.
	flushDelay = 250 * time.Millisecond
	// fullBatch cuts the delay short.
	fullBatch = 4096
	// maxQueue bounds the memory that a stalled disk costs, to about ten megabytes.
	maxQueue = 8 * fullBatch
)

var errBehind = errors.New("events come faster than the disk takes them")

// Events is a ports.Events.
type Events struct {
	version string
	log     *slog.Logger
	started chan struct{} // a batch has its first event
	full    chan struct{}
	closing chan struct{}
	writer  sync.WaitGroup

	mu      sync.Mutex
	queue   []event.Event
	dropped bool
	open    bool

	// Only the writer uses these.
	file   rotatingFile
	losing bool
}

// Open starts writing events to path, or nowhere if that is empty. Trouble with the file goes to log.
func Open(path, version string, log *slog.Logger) *Events {
	e := &Events{
		version: version,
		log:     log,
		started: make(chan struct{}, 1),
		full:    make(chan struct{}, 1),
		closing: make(chan struct{}),
		open:    path != "",
		file:    rotatingFile{path: path, maxSize: maxFileSize},
	}
	if e.open {
		e.writer.Go(e.run)
	}
	return e
}

// Record queues an event, or drops it if the queue is full.
func (e *Events) Record(row event.Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.open {
		return
	}
	if len(e.queue) == maxQueue {
		e.dropped = true
		return
	}
	e.queue = append(e.queue, row)
	switch len(e.queue) {
	case 1:
		signal(e.started)
	case fullBatch:
		signal(e.full)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Close writes what is queued. Later events are dropped.
func (e *Events) Close() {
	e.mu.Lock()
	if e.open {
		e.open = false
		close(e.closing)
	}
	e.mu.Unlock()
	e.writer.Wait()
}

func (e *Events) run() {
	for {
		select {
		case <-e.started:
			e.gather()
			e.flush()
		case <-e.closing:
			e.flush()
			return
		}
	}
}

func (e *Events) gather() {
	select {
	case <-time.After(flushDelay):
	case <-e.full:
	case <-e.closing:
	}
}

func (e *Events) flush() {
	batch, dropped := e.take()
	if len(batch) == 0 {
		return
	}
	err := e.file.append(e.encode(batch))
	if err == nil && dropped {
		err = errBehind
	}
	e.report(err)
}

func (e *Events) take() (batch []event.Event, dropped bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	batch, dropped = e.queue, e.dropped
	e.queue, e.dropped = nil, false
	return batch, dropped
}

func (e *Events) encode(batch []event.Event) []byte {
	const usualRow = 320
	lines := bytes.NewBuffer(make([]byte, 0, usualRow*len(batch)))
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	for _, row := range batch {
		row.Head().Version = e.version
		_ = encoder.Encode(row) // a row that JSON cannot hold, as with an infinite rate, is left out whole
	}
	return lines.Bytes()
}

// report logs only when losing events starts and ends.
func (e *Events) report(err error) {
	switch {
	case err != nil && !e.losing:
		e.log.Error("events are being lost; downloads are not affected", "path", e.file.path, "error", err)
	case err == nil && e.losing:
		e.log.Info("events are being written again", "path", e.file.path)
	}
	e.losing = err != nil
}
