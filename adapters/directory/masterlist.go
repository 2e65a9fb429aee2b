package directory

import (
	"cmp"
	"regexp"
	"strings"

	"aptriever/domain/pool"
)

// fold is the break before a line that continues a field.
var fold = regexp.MustCompile(`\n\s*[ \t]`)

// A site is an entry of the masterlist.
type site struct {
	host, path    string
	location      pool.Location
	architectures string
}

// parseMasterlist reads Debian's list. It looks like deb822, but repeats fields, and every entry starts with Site.
func parseMasterlist(text string, members *roll) error {
	var s site
	for line := range strings.Lines(fold.ReplaceAllLiteralString(text, " ")) {
		name, value, _ := strings.Cut(line, ":")
		if name = strings.ToLower(name); name == "site" {
			s.join(members)
			s = site{}
		}
		s.set(name, strings.TrimSpace(value))
	}
	s.join(members)
	if s.host != "" && !strings.HasSuffix(strings.TrimRight(text, " \t"), "\n") {
		return errCutShort
	}
	return nil
}

func (s *site) set(name, value string) {
	switch name {
	case "site":
		s.host = value
	case "archive-http":
		s.path = value
	case "archive-architecture":
		s.architectures = strings.ToLower(value)
	case "country": // "NL Netherlands". A site in several countries is placed in the first.
		code, _, _ := strings.Cut(value, " ")
		s.location = cmp.Or(s.location, locate(code))
	}
}

// join leaves out a site that has only CD images, ports or rsync.
func (s *site) join(members *roll) {
	if s.path == "" || strings.Contains(s.host, "/") {
		return
	}
	only, not := architectures(s.architectures)
	members.add("http://"+s.host+"/"+s.path, pool.Member{Location: s.location, Only: only, Not: not})
}

// architectures reads "amd64 i386", "!s390x" or "any". As in Debian's installer, one "!" makes it a list of exceptions.
func architectures(field string) (only, not []string) {
	everything := false
	for word := range strings.FieldsSeq(field) {
		switch name, excepted := strings.CutPrefix(word, "!"); {
		case excepted:
			not, everything = append(not, name), true
		case name == "any":
			everything = true
		default:
			only = append(only, name)
		}
	}
	if everything {
		return nil, not
	}
	return only, nil
}
