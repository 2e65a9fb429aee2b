package access

import (
	"regexp"
	"strings"
)

var (
	changelogStart = regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]+ \([^ ()\n]+\) [^;\n]+; urgency=`)
	mirrorLine     = regexp.MustCompile(`^(https?|ftp)://\S+(\s+\w+:\S+)*$`)
)

// ForApt reports whether a file from outside any repository is one that apt fetches: a changelog, or a list of mirrors.
func ForApt(file []byte) bool {
	if changelogStart.Match(file) {
		return true
	}
	mirrors := 0
	for line := range strings.Lines(string(file)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case mirrorLine.MatchString(line):
			mirrors++
		default:
			return false
		}
	}
	return mirrors > 0
}
