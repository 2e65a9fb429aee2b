package tomlconfig

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// A value is something that the operator wrote, and where.
type value struct {
	data   any    // as TOML decodes it, untyped or repeated
	key    string // its own name
	parent string // the dotted name of the table that holds it
	source string
	dir    string // what a relative path starts from
	place  *place
}

// untyped is the text of a flag or a variable, which can stand for any type.
type untyped string

// repeated is the texts of a flag that may be given many times.
type repeated []string

func textValue(source, key, text string) value {
	return value{data: untyped(text), key: key, source: source, place: &place{}}
}

func (v value) name() string { return strings.TrimPrefix(v.parent+"."+v.key, ".") }

func (v value) fail(reason string) error {
	return &Error{Source: v.source, Line: v.place.line, Reason: reason}
}

func (v value) inFile() bool {
	switch v.data.(type) {
	case untyped, repeated:
		return false
	}
	return true
}

// errorf names the key, unless the flag or variable does.
func (v value) errorf(format string, args ...any) error {
	if !v.inFile() {
		return v.fail(fmt.Sprintf(format, args...))
	}
	return v.fail(v.name() + ": " + fmt.Sprintf(format, args...))
}

func (v value) wrongType(wanted string) error {
	return v.errorf("must be %s, not %s", wanted, describe(v.data))
}

func describe(data any) string {
	switch data := data.(type) {
	case untyped:
		return quote(string(data))
	case string:
		return "the text " + quote(data)
	case int64, float64:
		return fmt.Sprint("the number ", data)
	case bool:
		return strconv.FormatBool(data)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	}
	return "a date or time"
}

var (
	userInfo = regexp.MustCompile(`(?s)^(\w+://)?.*@`)
	query    = regexp.MustCompile(`(?s)\?.+`)
)

// quote shows text in a message, without the parts where even a malformed URL may hold a secret.
func quote(text string) string {
	return strconv.Quote(query.ReplaceAllString(userInfo.ReplaceAllString(text, "${1}***@"), "?***"))
}

// entries gives what a table holds, in the order of the file.
func (v value) entries() ([]value, error) {
	table, ok := v.data.(map[string]any)
	if !ok {
		return nil, v.wrongType("a table, under a line like [" + v.name() + "]")
	}
	var entries []value
	for _, key := range slices.Sorted(maps.Keys(table)) {
		entry := v
		entry.data, entry.key, entry.parent, entry.place = table[key], key, v.name(), v.place.at(key, v.place.line)
		entries = append(entries, entry)
	}
	slices.SortStableFunc(entries, func(a, b value) int { return cmp.Compare(a.place.line, b.place.line) })
	return entries, nil
}

// fields gives a table's entries by key, and refuses any but the known ones.
func (v value) fields(known []string) (map[string]value, error) {
	entries, err := v.entries()
	fields := map[string]value{}
	for _, entry := range entries {
		if !slices.Contains(known, entry.key) {
			return nil, entry.unknown(known)
		}
		fields[entry.key] = entry
	}
	return fields, err
}

func (v value) unknown(known []string) error {
	if v.parent != "" && slices.Contains(keyNames(), v.key) {
		return v.fail(fmt.Sprintf("%s does not belong in [%s]; move it above the first [table]", v.key, v.parent))
	}
	return v.fail(fmt.Sprintf("unknown key %s; the nearest known key is %q", quote(v.key), nearest(v.key, known)))
}

func nearest(typed string, known []string) string {
	distance := func(name string) int {
		return levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name))
	}
	return slices.MinFunc(known, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}

// items gives what a list holds. A single value is a list of one.
func (v value) items() (items []value) {
	switch data := v.data.(type) {
	case untyped:
		for _, word := range splitList(string(data)) {
			items = append(items, textValue(v.source, v.key, word))
		}
	case repeated:
		for _, text := range data {
			items = append(items, textValue(v.source, v.key, text))
		}
	case []any:
		for i := range data {
			item := v
			item.data, item.place = data[i], v.place.at(strconv.Itoa(i), v.place.line)
			items = append(items, item)
		}
	default:
		items = append(items, v)
	}
	return items
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func listOf[T any](parse func(value) (T, error)) func(value) ([]T, error) {
	return func(v value) (list []T, err error) {
		for _, item := range v.items() {
			parsed, err := parse(item)
			if err != nil {
				return nil, err
			}
			list = append(list, parsed)
		}
		return list, nil
	}
}
