package replica

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	tokens "golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"aptriever/domain/digest"
	"aptriever/domain/route"
)

var (
	errLogin      = errors.New("it is a login page, not a listing")
	errNotListing = errors.New("it is no listing: it has no links to files, and does not look like an empty folder")
	listingTitle  = regexp.MustCompile(`(?i)index of|directory listing`)
)

// A Listing is what a web server shows of one folder. Its names are sorted, and relative to that folder.
type Listing struct {
	Files, Folders []Name
	Refusals       []Refusal
}

// ParseListing reads the page of the folder at a URL, which ends in a slash. Links to anywhere but below it are passed over.
func ParseListing(page io.Reader, at *url.URL) (Listing, error) {
	var l Listing
	var hasText, isListing bool
	for scanner := tokens.NewTokenizer(page); ; {
		switch scanner.Next() {
		case tokens.ErrorToken:
			if err := scanner.Err(); !errors.Is(err, io.EOF) {
				return Listing{}, err
			}
			if len(l.Files)+len(l.Folders)+len(l.Refusals) == 0 && hasText && !isListing {
				return Listing{}, errNotListing
			}
			slices.Sort(l.Files)
			slices.Sort(l.Folders)
			l.Files, l.Folders = slices.Compact(l.Files), slices.Compact(l.Folders)
			return l, nil
		case tokens.TextToken:
			text := bytes.TrimSpace(scanner.Text())
			hasText, isListing = hasText || len(text) > 0, isListing || len(l.Files) == 0 && listingTitle.Match(text)
		case tokens.StartTagToken, tokens.SelfClosingTagToken:
			tag := scanner.Token()
			if asksPassword(tag) {
				return Listing{}, errLogin
			}
			if href := attribute(tag, "href"); tag.DataAtom == atom.A && href != "" {
				isListing = isListing || href == ".." || href == "../"
				l.link(href, at)
			}
		default:
		}
	}
}

func asksPassword(tag tokens.Token) bool {
	return tag.DataAtom == atom.Input && strings.EqualFold(attribute(tag, "type"), "password")
}

func attribute(tag tokens.Token, name string) string {
	if i := slices.IndexFunc(tag.Attr, func(a tokens.Attribute) bool { return a.Key == name }); i >= 0 {
		return strings.TrimSpace(tag.Attr[i].Val)
	}
	return ""
}

// strayPercent finds a sign that a browser would take as itself.
var strayPercent = regexp.MustCompile(`%([^0-9a-fA-F]|[0-9a-fA-F][^0-9a-fA-F]|[0-9a-fA-F]?$)`)

func (l *Listing) link(href string, at *url.URL) {
	target, err := at.Parse(strayPercent.ReplaceAllString(href, "%25$1"))
	if err != nil || !strings.EqualFold(target.Hostname(), at.Hostname()) || target.Scheme == at.Scheme && target.Port() != at.Port() {
		return
	}
	if !strings.HasPrefix(target.Path, at.Path) || target.Path == at.Path {
		return
	}
	name, err := Below(at.EscapedPath(), target.EscapedPath())
	switch isFolder := strings.HasSuffix(target.Path, "/"); {
	case errors.Is(err, ErrOwnName) && isFolder: // upstream is a replica too
	case err != nil:
		l.Refusals = append(l.Refusals, Refusal{Name: Name(strings.TrimPrefix(target.Path, at.Path)), Err: err})
	case name == "":
	case isFolder:
		l.Folders = append(l.Folders, name)
	default:
		l.Files = append(l.Files, name)
	}
}

// Below gives the name of an escaped path within an escaped folder; "" is that folder itself.
func Below(folder, escaped string) (Name, error) {
	root, _ := route.Clean(folder) // it has been asked for
	p, err := route.Clean(escaped)
	if err != nil {
		return "", err
	}
	switch rest, inside := p.Under(root); {
	case !inside:
		return "", ErrEscapes
	case rest == "":
		return "", nil
	default:
		return NameOf(rest)
	}
}

// Redirected gives the folder whose listing came, when one under a base was asked for and redirects led to an escaped path.
func Redirected(base *url.URL, asked Name, moved string) (Name, error) {
	if moved == "" {
		return asked, nil
	}
	at, err := Below(base.EscapedPath(), moved)
	_, isAbove := asked.Under(at)
	switch isFolder := strings.HasSuffix(moved, "/"); {
	case err != nil:
		return "", err
	case isFolder && (at == asked || !isAbove):
		return at, nil
	case !isFolder && at != asked && at.Dir() == asked:
		return asked, nil
	}
	return "", fmt.Errorf("it leads to %.200q, which is not its listing", moved)
}

// IsFolder reports whether redirects have shown a link that has no slash at its end to be a folder.
func IsFolder(name Name, moved string) bool {
	p, _ := route.Clean(moved) // a bad one is no folder
	return strings.HasSuffix(moved, "/") && p.Base() == name.Path().Base()
}

// Fingerprint is the same for two folders that show the same names.
func (l *Listing) Fingerprint() digest.Digest {
	return digest.SHA256.Of(fmt.Appendf(nil, "%q %q", l.Files, l.Folders))
}

// LoopProbe gives a folder that exists only if another, which looks the same as one above it, is a link back to that one.
// No real tree repeats itself so often, and a server still follows so many links.
func LoopProbe(above, folder Name) Name {
	const rounds = 5
	round, _ := folder.Under(above)
	for range rounds {
		folder = folder.Join(round)
	}
	return folder
}

// Page writes a listing that ParseListing, a browser and other tools can read.
func (l *Listing) Page(title string) string {
	var page strings.Builder
	page.WriteString("<!doctype html>\n<meta charset=\"utf-8\">\n<title>Index of " + html.EscapeString(title) + "</title>\n<pre>\n<a href=\"../\">../</a>\n")
	link := func(name Name, ending string) {
		page.WriteString(`<a href="./` + html.EscapeString(string(name.Path())) + ending + `">` + html.EscapeString(string(name)) + ending + "</a>\n")
	}
	for _, name := range l.Folders {
		link(name, "/")
	}
	for _, name := range l.Files {
		link(name, "")
	}
	return page.String() + "</pre>\n"
}
