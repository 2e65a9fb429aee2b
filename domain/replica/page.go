package replica

import (
	"errors"
	"io"
	"regexp"
	"strings"

	tokens "golang.org/x/net/html"
)

var (
	errPage     = errors.New("upstream sent a web page in its place, perhaps for a login")
	pageEnding  = regexp.MustCompile(`(?i)\.([sx]?html?|php|aspx?|jsp|cgi)(\.|$)`)
	otherEnding = regexp.MustCompile(`\.[0-9]*[A-Za-z][^.]*$`)
)

// isOddPage reports whether a file is a web page without saying so in its name.
func isOddPage(name Name, contentType string) bool {
	return strings.HasPrefix(strings.ToLower(contentType), "text/html") && !pageEnding.MatchString(name.Base())
}

// CheckType refuses a web page under the name of another kind of file, as a login page answers any path. A name with no
// ending may be a page's, unless there is other cause for doubt.
func CheckType(name Name, contentType string, doubted bool) error {
	if isOddPage(name, contentType) && (doubted || otherEnding.MatchString(name.Base())) {
		return errPage
	}
	return nil
}

// CheckContent refuses a page with no ending if it asks for a password.
func CheckContent(name Name, contentType string, content io.Reader) error {
	const enough = 1 << 20
	for scanner := tokens.NewTokenizer(io.LimitReader(content, enough)); isOddPage(name, contentType) && scanner.Next() != tokens.ErrorToken; {
		if asksPassword(scanner.Token()) {
			return errPage
		}
	}
	return nil
}
