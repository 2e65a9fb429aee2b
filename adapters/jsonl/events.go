// Package jsonl keeps the wide events in rotated files, one JSON object a line, and reads them back.
package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"aptriever/adapters/internal/batch"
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
	queue   *batch.Queue[event.Event]
	dropped atomic.Bool // since the last batch
	writer  sync.WaitGroup

	// Only the writer uses these.
	file   rotatingFile
	losing bool
}

// Open starts writing events to path, or nowhere if that is empty. Trouble with the file goes to log.
func Open(path, version string, log *slog.Logger) *Events {
	e := newEvents(path, version, log)
	if path == "" {
		e.queue.Close()
	} else {
		e.writer.Go(func() { e.queue.Run(e.flush) })
	}
	return e
}

func newEvents(path, version string, log *slog.Logger) *Events {
	return &Events{
		version: version,
		log:     log,
		queue:   batch.NewQueue[event.Event](batch.Bounds{Delay: flushDelay, Enough: fullBatch, Limit: maxQueue}),
		file:    rotatingFile{path: path, maxSize: maxFileSize},
	}
}

// Record queues an event, or drops it if the queue is full.
func (e *Events) Record(row event.Event) {
	if errors.Is(e.queue.Add(row), batch.ErrFull) {
		e.dropped.Store(true)
	}
}

// Close writes what is queued. Later events are dropped.
func (e *Events) Close() {
	e.queue.Close()
	e.writer.Wait()
}

func (e *Events) flush() {
	rows := e.queue.Take()
	if len(rows) == 0 {
		return
	}
	dropped := e.dropped.Swap(false)
	err := e.file.append(e.encode(rows))
	if err == nil && dropped {
		err = errBehind
	}
	e.report(err)
}

func (e *Events) encode(rows []event.Event) []byte {
	const usualRow = 320
	lines := bytes.NewBuffer(make([]byte, 0, usualRow*len(rows)))
	encoder := json.NewEncoder(lines)
	encoder.SetEscapeHTML(false)
	for _, row := range rows {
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
