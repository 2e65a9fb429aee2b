package replica

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var errAlsoFolder = errors.New("upstream lists it both as a file and as a folder")

// collisions finds the names of a sorted list that a file system would take for others. Of two that collide, at
// least one is not in its folded form, so only those are remembered.
type collisions struct {
	list     *List
	folder   *cases.Caser // nil: letter case counts
	unfolded map[Name]Name
}

func newCollisions(list *List, foldsCase bool) *collisions {
	c := &collisions{list: list, unfolded: map[Name]Name{}}
	if foldsCase {
		c.folder = new(cases.Fold())
	}
	return c
}

func (c *collisions) fold(n Name) Name {
	if c.folder != nil {
		n = Name(c.folder.String(string(n)))
	}
	return Name(norm.NFC.String(string(n)))
}

// check says why the i-th name cannot stand beside the others.
func (c *collisions) check(i int, n Name) error {
	l := c.list
	if i+1 < l.Len() && strings.HasPrefix(string(l.nameAt(l.places[i+1])), string(n)) && l.hasFolder(n) {
		return errAlsoFolder
	}
	for ; n != ""; n = n.Dir() {
		folded := c.fold(n)
		if folded == n {
			return nil
		}
		other, seen := c.unfolded[folded]
		if _, isFile := l.search(folded); isFile || l.hasFolder(folded) {
			other, seen = folded, true
		}
		if seen && other != n {
			return fmt.Errorf("the name differs from %+q only in letter case or Unicode form", other)
		}
		c.unfolded[folded] = n
	}
	return nil
}
