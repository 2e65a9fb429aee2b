package disktree

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"aptriever/domain/replica"
)

// A journal is a batch as it is stored: a line for what holds for all, then one for each step.
type journal struct {
	swap   replica.Name
	moveTo string
	steps  []*step
}

// A step is a change, with what it takes to tell after a crash whether it was made.
type step struct {
	replica.Change
	before stamp // of what had the name
	after  stamp // of the draft
	end    int64 // of its line
	err    error // why it was not made
}

// A stamp tells one file from another by size and time. No file has the empty one.
type stamp string

func stampOf(local replica.Local) stamp {
	if !local.Exists {
		return ""
	}
	return stamp(fmt.Sprintf("%d@%d", local.Size, local.Modified.UnixNano()))
}

const batchLine = "batch"

// actNames are stored.
var actNames = []string{
	replica.Create: "create", replica.Replace: "replace", replica.Note: "note", replica.Forget: "forget", replica.Remove: "remove",
}

func (s *step) hasDraft() bool { return s.Act == replica.Create || s.Act == replica.Replace }

func (s *step) dropsReceipt() bool { return s.Act == replica.Forget || s.Act == replica.Remove }

func (s *step) entry() entry {
	if s.dropsReceipt() {
		return entry(s.Name)
	}
	return entryOf(s.Receipt)
}

func (j journal) write(file *os.File) error {
	var text strings.Builder
	text.WriteString(seal(strings.Join([]string{batchLine, string(j.swap), j.moveTo}, tab)))
	for _, s := range j.steps {
		text.WriteString(seal(strings.Join([]string{actNames[s.Act], s.Draft.String(), string(s.before), string(s.after), string(s.entry())}, tab)))
		s.end = int64(text.Len())
	}
	_, err := file.WriteString(text.String())
	return err
}

func readJournal(path string) (j journal, err error) {
	data, err := os.ReadFile(path)
	var end int64
	for line := range strings.Lines(string(data)) {
		end += int64(len(line))
		text, whole := unseal(line)
		switch fields := strings.SplitN(text, tab, 5); {
		case whole && len(fields) == 3 && fields[0] == batchLine:
			j.swap, j.moveTo = replica.Name(fields[1]), fields[2]
		case whole && len(fields) == 5:
			s, err := parseStep(fields, end)
			if err != nil {
				return journal{}, fmt.Errorf("%s: %w", path, err)
			}
			j.steps = append(j.steps, s)
		}
	}
	return j, err
}

func parseStep(fields []string, end int64) (s *step, err error) {
	act, e := slices.Index(actNames, fields[0]), entry(fields[4])
	if act <= 0 {
		return nil, fmt.Errorf("%q is not an act", fields[0])
	}
	s = &step{before: stamp(fields[2]), after: stamp(fields[3]), end: end}
	if s.Act, s.Name = replica.Act(act), replica.Name(strings.Clone(string(e.name()))); !s.dropsReceipt() {
		s.Receipt, err = e.receipt()
	}
	return s, errors.Join(err, s.Draft.UnmarshalText([]byte(fields[1])))
}

// strikeOut takes the steps that failed out of a stored journal. It spoils their checksums, which needs no room on the disk.
func strikeOut(path string, steps []*step) error {
	if !slices.ContainsFunc(steps, hasFailed) {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, s := range steps {
		if hasFailed(s) {
			if _, err := file.WriteAt([]byte("-"), s.end-int64(len("-\n"))); err != nil {
				return err
			}
		}
	}
	return file.Sync()
}

func hasFailed(s *step) bool { return s.err != nil }

func (s state) journalPath(number int) string {
	return s.path(journalsFolder) + "/" + strconv.Itoa(number)
}

// journals gives the numbers of the finished ones, oldest first.
func (s state) journals() (numbers []int, err error) {
	entries, err := os.ReadDir(s.path(journalsFolder))
	for _, entry := range entries {
		if number, _ := strconv.Atoi(entry.Name()); number > 0 && strconv.Itoa(number) == entry.Name() {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, ignoreMissing(err)
}

func (s state) lastJournal() (int, error) {
	numbers, err := s.journals()
	return slices.Max(append(numbers, 0)), err
}
