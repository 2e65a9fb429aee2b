package disktree

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"slices"
	"strings"

	"aptriever/domain/replica"
)

// recentLimit bounds the bytes of entries that a ledger holds in memory: those of some 150,000 files.
var recentLimit = 24 << 20

// A ledger is the receipts at one moment: a sorted file, and the entries that overrule it.
type ledger struct {
	sorted      *os.File // nil: none yet
	recent      []entry
	recentBytes int
}

// loadLedger starts again if a writer merges the journals meanwhile.
func (f *Folder) loadLedger() (l ledger, err error) {
	for range tries {
		if err = f.readLedger(&l); err == nil {
			break
		}
		if l.close(); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return l, err
}

func (f *Folder) readLedger(l *ledger) error {
	numbers, err := f.state.journals()
	if err != nil {
		return err
	}
	if l.sorted, err = os.Open(f.state.path(receiptsFile)); ignoreMissing(err) != nil {
		return err
	}
	for _, number := range numbers {
		j, err := readJournal(f.state.journalPath(number))
		if err != nil {
			return err
		}
		if err := l.add(j.steps, f.temporary); err != nil {
			return err
		}
	}
	pending, err := readJournal(f.state.path(pendingFile))
	if ignoreMissing(err) != nil {
		return err
	}
	err = l.add(f.madeSoFar(pending), f.temporary)
	l.sort()
	return err
}

// add takes in the steps of a batch. What is too much for memory goes to a file in the temporary folder.
func (l *ledger) add(steps []*step, temporary string) error {
	for _, s := range steps {
		e := s.entry()
		l.recent = append(l.recent, e)
		l.recentBytes += len(e)
	}
	if l.recentBytes < recentLimit {
		return nil
	}
	file, err := os.CreateTemp(temporary, "")
	if err != nil {
		return err
	}
	l.sort()
	err = errors.Join(os.Remove(file.Name()), l.write(file))
	l.close()
	l.sorted = file
	return err
}

// sort keeps the last entry of each name.
func (l *ledger) sort() {
	slices.Reverse(l.recent)
	slices.SortStableFunc(l.recent, func(a, b entry) int { return cmp.Compare(a.name(), b.name()) })
	l.recent = slices.CompactFunc(l.recent, func(a, b entry) bool { return a.name() == b.name() })
}

// entries yields those in force, in order.
func (l ledger) entries() iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		recent, last := l.recent, replica.Name("")
		offer := func(e entry) bool {
			if e.name() <= last { // overruled, or out of its place
				return true
			}
			last = e.name()
			return e.isGone() || yield(e, nil)
		}
		for text, err := range wholeLines(l.reader()) {
			if err != nil {
				yield("", err)
				return
			}
			for ; len(recent) > 0 && recent[0].name() <= entry(text).name(); recent = recent[1:] {
				if !offer(recent[0]) {
					return
				}
			}
			if !offer(entry(text)) {
				return
			}
		}
		for len(recent) > 0 && offer(recent[0]) {
			recent = recent[1:]
		}
	}
}

func (l ledger) reader() io.Reader {
	if l.sorted == nil {
		return strings.NewReader("")
	}
	return io.NewSectionReader(l.sorted, 0, math.MaxInt64)
}

func (l ledger) receipts() iter.Seq2[replica.Receipt, error] {
	return func(yield func(replica.Receipt, error) bool) {
		for e, err := range l.entries() {
			var r replica.Receipt
			if err == nil {
				r, err = e.receipt()
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

func (l ledger) isEmpty() (bool, error) {
	for _, err := range l.entries() {
		return false, err
	}
	return true, nil
}

func (l ledger) write(file *os.File) error {
	w := bufio.NewWriterSize(file, bufferSize)
	for e, err := range l.entries() {
		if err != nil {
			return err
		}
		_, _ = w.WriteString(seal(string(e))) // Flush reports it
	}
	return w.Flush()
}

func (l *ledger) close() {
	if l.sorted != nil {
		_ = l.sorted.Close()
	}
	*l = ledger{}
}

// mergeJournals deletes the oldest journal first, so those that a crash leaves say nothing but what the receipts do.
func (f *Folder) mergeJournals() error {
	f.ledger.close()
	l, err := f.loadLedger()
	if err != nil {
		return err
	}
	defer l.close()
	if err := f.state.save(receiptsFile, l.write); err != nil {
		return err
	}
	numbers, err := f.state.journals()
	for _, number := range numbers {
		crashPoint()
		if err := os.Remove(f.state.journalPath(number)); err != nil {
			return err
		}
	}
	return err
}
