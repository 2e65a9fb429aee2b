package disktree

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"aptriever/domain/replica"
)

// Receipts and journals are lines of fields with tabs between. Each line ends in its own checksum,
// so damage costs only the lines that it touches.
const (
	tab        = "\t"
	sealLength = len("\t01234567\n")
	bufferSize = 64 << 10
)

func seal(text string) string { return text + tab + checksum(text) + "\n" }

func unseal(line string) (text string, whole bool) {
	if len(line) < sealLength {
		return "", false
	}
	text = line[:len(line)-sealLength]
	return text, line[len(text)+1:len(line)-1] == checksum(text)
}

func checksum(text string) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte(text))))
}

// wholeLines yields the text of each line that is not damaged. An error ends it.
func wholeLines(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for lines := bufio.NewReaderSize(r, bufferSize); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield("", err)
				}
				return
			}
			if text, whole := unseal(line); whole && !yield(text, nil) {
				return
			}
		}
	}
}

// An entry is a receipt as it is stored, with its name first. A name alone says that it has no receipt any more.
type entry string

func entryOf(r replica.Receipt) entry {
	return entry(strings.Join([]string{
		string(r.Name), string(r.Standing), strconv.FormatInt(r.Size, 10), r.Digest.String(),
		formatTime(r.Modified), formatTime(r.Obsolete), strconv.Quote(r.ETag),
	}, tab))
}

func (e entry) name() replica.Name {
	name, _, _ := strings.Cut(string(e), tab)
	return replica.Name(name)
}

func (e entry) isGone() bool { return !strings.Contains(string(e), tab) }

func (e entry) receipt() (r replica.Receipt, err error) {
	fields := strings.Split(string(e), tab)
	var errs [5]error
	if len(fields) != 2+len(errs) {
		return r, fmt.Errorf("the receipt of %s has %d fields", e.name(), len(fields))
	}
	// Copies, or whoever keeps a name would keep the whole line.
	r.Name, r.Standing = replica.Name(strings.Clone(fields[0])), replica.Standing(strings.Clone(fields[1]))
	r.Size, errs[0] = strconv.ParseInt(fields[2], 10, 64)
	errs[1] = r.Digest.UnmarshalText([]byte(fields[3]))
	r.Modified, errs[2] = parseTime(fields[4])
	r.Obsolete, errs[3] = parseTime(fields[5])
	r.ETag, errs[4] = strconv.Unquote(fields[6])
	if err := errors.Join(errs[:]...); err != nil {
		return r, fmt.Errorf("the receipt of %s: %w", r.Name, err)
	}
	return r, nil
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return strconv.FormatInt(t.Unix(), 10)
}

func parseTime(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	seconds, err := strconv.ParseInt(text, 10, 64)
	return time.Unix(seconds, 0).UTC(), err
}
