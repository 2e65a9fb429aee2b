package tomlconfig

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

func text(v value) (string, error) {
	switch data := v.data.(type) {
	case string:
		return strings.TrimSpace(data), nil
	case untyped:
		return strings.TrimSpace(string(data)), nil
	}
	return "", v.wrongType("text in quotes")
}

// spelling gives a number or a text as text, and anything else as "".
func spelling(v value) string {
	switch data := v.data.(type) {
	case int64:
		return strconv.FormatInt(data, 10)
	case float64:
		return strconv.FormatFloat(data, 'f', -1, 64)
	}
	s, _ := text(v)
	return s
}

func boolean(v value) (bool, error) {
	switch data := v.data.(type) {
	case bool:
		return data, nil
	case string:
		return false, v.wrongType("true or false, without quotes")
	}
	switch strings.ToLower(spelling(v)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, v.wrongType("true or false")
}

func count(v value) (int, error) {
	n, err := strconv.Atoi(spelling(v))
	if err != nil || n < 0 {
		return 0, v.wrongType("a whole number, 0 or more")
	}
	return n, nil
}

func perSecond(v value) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSuffix(spelling(v), "/s"), 64)
	if err != nil || !(n >= 0 && n <= math.MaxInt32) {
		return 0, v.wrongType("a number a second, like 10 or 0.5")
	}
	return n, nil
}

// oneOf takes any of the choices, in any case.
func oneOf[T ~string](choices ...T) func(value) (T, error) {
	return func(v value) (T, error) {
		var quoted []string
		for _, choice := range choices {
			if strings.EqualFold(spelling(v), string(choice)) {
				return choice, nil
			}
			quoted = append(quoted, strconv.Quote(string(choice)))
		}
		last := len(quoted) - 1
		return "", v.wrongType(strings.Join(quoted[:last], ", ") + " or " + quoted[last])
	}
}

func headerText(v value) (string, error) {
	s, err := text(v)
	if strings.ContainsFunc(s, unicode.IsControl) {
		return "", v.errorf("must be one line of plain text")
	}
	return s, err
}

// rateSpelling matches a number with its multiple, and then its unit.
var rateSpelling = regexp.MustCompile(`^([0-9.]+ *(?i:[kmgt]i?)?)((?i:bits?|bps|b)?)(?i:/s)?$`)

// Rate reads a flag as max_rate is read, or gives an *Error. An empty text is no cap.
func Rate(flag, text string) (int64, error) {
	return rate(textValue(flag, "max_rate", cmp.Or(text, "0")))
}

// rate gives bytes a second.
func rate(v value) (int64, error) {
	const wanted = `bytes a second, or text like "10MB" or "100Mbit"`
	parts := rateSpelling.FindStringSubmatch(spelling(v))
	if parts == nil {
		return 0, v.wrongType(wanted)
	}
	amount, unit := parts[1], parts[2]
	n, err := humanize.ParseBytes(amount)
	if unit == "bps" || strings.HasPrefix(strings.ToLower(unit), "bit") {
		n /= 8
	}
	switch {
	case err != nil, n > math.MaxInt64:
		return 0, v.wrongType(wanted)
	case unit == "b" && amount != strings.ToLower(amount):
		return 0, v.errorf("%q could be bytes or bits; write %q or %q", parts[0], amount+"B", amount+"bit")
	case n == 0 && strings.ContainsAny(amount, "123456789"):
		return 0, v.errorf("%q is less than a byte a second", parts[0])
	}
	return int64(n), nil
}
