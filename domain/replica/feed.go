package replica

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"aptriever/domain/digest"
)

// MaxManifest is the largest manifest of a feed, and the largest listing: about 400,000 entries.
const MaxManifest = 64 << 20

// A FeedManifest is a feed's manifest as upstream has it, with all that aptriever does not understand.
type FeedManifest struct {
	file    []byte
	members []member
}

// A member is one of the manifest's top-level fields.
type member struct {
	name    string
	value   json.RawMessage
	entries []entry // if it is one of the two lists
	role    Role
}

type entry struct {
	Receipt
	text json.RawMessage
	time time.Time
	err  error
}

// ParseFeed reads a manifest. A bad entry is no error here: it is refused when the files are listed.
func ParseFeed(file []byte, fields Fields) (*FeedManifest, error) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file) // what it cannot decode is not JSON
	members, err := membersOf(text)
	if err != nil {
		return nil, err
	}
	lists, stray := 0, ""
	for i := range members {
		m := &members[i]
		if isDeltas := strings.EqualFold(m.name, fields.Deltas); isDeltas {
			m.role = Delta
		} else if !strings.EqualFold(m.name, fields.Snapshots) {
			if other := *m; other.read(fields) == nil && len(other.entries) > 0 && other.entries[0].err == nil {
				stray = m.name
			}
			continue
		}
		if lists++; m.read(fields) != nil {
			return nil, fmt.Errorf("its %q is not a list", m.name)
		}
	}
	if stray != "" {
		return nil, fmt.Errorf("it lists files under %.100q, which is neither %q nor %q; other names can be set as fields", stray, fields.Snapshots, fields.Deltas)
	}
	if lists == 0 {
		return nil, fmt.Errorf("it has neither %q nor %q; other names can be set as fields", fields.Snapshots, fields.Deltas)
	}
	return &FeedManifest{file, members}, nil
}

// membersOf reads an object, and keeps its order.
func membersOf(text []byte) (members []member, err error) {
	if trimmed := bytes.TrimSpace(text); bytes.HasPrefix(trimmed, []byte("<")) {
		return nil, errors.New("it is a web page, perhaps for a login, and not JSON")
	} else if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		syntax, _ := errors.AsType[*json.SyntaxError](err)
		return nil, fmt.Errorf("it is not JSON, at byte %d: %w", cmp.Or(syntax, &json.SyntaxError{}).Offset, err)
	} else if trimmed[0] != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		key, _ := decoder.Token() // it is valid JSON
		m := member{name: fmt.Sprint(key)}
		err = decoder.Decode(&m.value)
		members = append(members, m)
	}
	return members, err
}

func (m *member) read(fields Fields) error {
	decoder := json.NewDecoder(bytes.NewReader(m.value))
	if start, _ := decoder.Token(); start != nil && start != json.Delim('[') {
		return errors.ErrUnsupported
	}
	for broken := 0; decoder.More() && broken < 100; {
		var e entry
		_ = decoder.Decode(&e.text) // it is valid JSON
		if e.err = e.read(fields); e.err != nil {
			broken++ // the first one holds the manifest back, and a file of nothing else must not fill memory
		}
		m.entries = append(m.entries, e)
	}
	return nil
}

func (e *entry) read(fields Fields) error {
	members, err := membersOf(e.text)
	if err != nil {
		return errors.New("an entry is not a JSON object")
	}
	path := textOf(members, fields.Path)
	if path == "" {
		return fmt.Errorf("an entry has no %q", fields.Path)
	}
	if e.Name, err = ParseName(path); err != nil || strings.Contains(path, "://") {
		e.Name = Name(path)
		return cmp.Or(err, ErrEscapes)
	}
	if e.Size, err = strconv.ParseInt(strings.TrimSuffix(textOf(members, fields.Size), ".0"), 10, 62); err != nil || e.Size < 0 {
		return fmt.Errorf("its %q is not a number of bytes", fields.Size)
	}
	if e.Digest, err = digest.SHA256.Parse(textOf(members, fields.SHA256)); err != nil {
		return fmt.Errorf("its %q: %w", fields.SHA256, err)
	}
	e.time = parseTime(textOf(members, fields.Time))
	return nil
}

// textOf gives a string or a number, by its name in any letter case.
func textOf(members []member, name string) (text string) {
	for _, m := range members {
		if strings.EqualFold(m.name, name) && json.Unmarshal(m.value, &text) != nil {
			text = string(m.value)
		}
	}
	return strings.TrimSpace(text)
}

// parseTime takes a time with no zone as UTC, and a number as Unix seconds, or milliseconds if it is too large for those.
func parseTime(text string) time.Time {
	if number, err := strconv.ParseFloat(text, 64); err == nil && number > 1e11 && number < 1e14 {
		return time.UnixMilli(int64(number))
	} else if err == nil && number >= 0 && number <= 1e11 {
		return time.Unix(int64(number), 0)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil {
			return t
		}
	}
	return time.Time{}
}

// List adds the manifest and its files to a list.
func (m *FeedManifest) List(now time.Time, t *Terms, list *List) {
	list.Add(File{Name: t.Feed.Manifest, Size: -1, Role: Manifest, ListedBy: 1})
	for _, member := range m.members {
		expiry := t.Feed.Snapshots
		if member.role == Delta {
			expiry = t.Feed.Deltas
		}
		for newer, e := range newestFirst(member.entries) {
			f := File{Receipt: e.Receipt, Role: member.role, ListedBy: 1}
			if e.err == nil && e.time.IsZero() && expiry != (Expiry{}) {
				e.err = fmt.Errorf("its %q is not a time like 2026-03-01T00:00:00Z, which the rules for keeping it need", t.Feed.Fields.Time)
			}
			switch {
			case e.err != nil:
				list.Refuse(e.Name, e.err, 1)
				continue
			case !t.Selects(e.Name):
				f.Role = Spared
			case !expiry.Keeps(newer, now.Sub(e.time)):
				f.Role = Expired
			}
			list.Add(f)
		}
	}
}

// newestFirst takes the later of two entries with the same time for the newer.
func newestFirst(entries []entry) []entry {
	entries = slices.Clone(entries)
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return b.time.Compare(a.time) })
	return entries
}

// With gives the manifest with only the entries that the tree has. With all of them it is upstream's, byte for byte.
func (m *FeedManifest) With(has func(Name) bool) []byte {
	var fields []string
	whole := true
	for _, member := range m.members {
		var kept []json.RawMessage
		for _, e := range member.entries {
			if has(e.Name) {
				kept = append(kept, e.text)
			}
		}
		value := member.value
		if len(kept) < len(member.entries) {
			value, whole = marshal(append([]json.RawMessage{}, kept...)), false
		}
		fields = append(fields, string(marshal(member.name))+":"+string(value))
	}
	if whole {
		return m.file
	}
	return append(marshal(json.RawMessage("{"+strings.Join(fields, ",")+"}")), '\n')
}

func marshal(value any) []byte {
	text, _ := json.Marshal(value) // it has been read as JSON
	return text
}
