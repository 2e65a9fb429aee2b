package directory

import (
	"fmt"
	"regexp"
	"strings"

	"aptriever/domain/pool"
)

var startsWithScheme = regexp.MustCompile(`^[A-Za-z]+://`)

// parseURLs reads a mirrors.txt: a URL to a line, which apt's mirror method lets a tab and attributes follow.
// Prose fails the whole list, or a notice with a link in it would pass for a list of one.
func parseURLs(text string, members *roll) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		link, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
		switch {
		case startsWithScheme.MatchString(link):
			members.add(link, pool.Member{})
		case link != "" && link[0] != '#':
			return fmt.Errorf("the answer is no list of URLs: line %d is %.40q", number, link)
		}
	}
	return nil
}
