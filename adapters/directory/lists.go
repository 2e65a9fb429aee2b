package directory

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"aptriever/domain/pool"
)

// The largest list, Ubuntu's feed, has some 600 mirrors in a few hundred KiB, and Launchpad is slow to make it.
const (
	maxListBytes = 4 << 20
	maxMembers   = 5000
	listPatience = time.Minute
)

var (
	errUnknownList = errors.New("the format of this list is unknown")
	errNoMirrors   = errors.New("the answer names no mirror")
	errTooMany     = fmt.Errorf("the answer names more than %d mirrors", maxMembers)
)

// A parser adds a list's entries to a roll.
type parser func(text string, members *roll) error

var formats = map[pool.List]struct {
	parse  parser
	ubuntu bool
}{
	pool.UbuntuFeed:       {parseFeed, true},
	pool.UbuntuNearby:     {parseURLs, true},
	pool.DebianMasterlist: {parseMasterlist, false},
	pool.AlpineList:       {parseURLs, false},
}

// Mirrors reads a list, and keeps its order. Entries that are no plain http or https URL are left out.
func (d *Directory) Mirrors(ctx context.Context, list pool.List) ([]pool.Member, error) {
	members, err := d.readList(ctx, list)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", list, err)
	}
	return members, nil
}

func (d *Directory) readList(ctx context.Context, list pool.List) ([]pool.Member, error) {
	format, known := formats[list]
	if !known {
		return nil, errUnknownList
	}
	text, err := d.web.ask(ctx, query{url: string(list), maxBytes: maxListBytes, patience: listPatience})
	if err != nil {
		return nil, err
	}
	members, err := format.parse.members(text)
	if format.ubuntu {
		markPorts(members)
	}
	return members, err
}

func (parse parser) members(text string) ([]pool.Member, error) {
	r := roll{seen: map[string]bool{}}
	switch err := parse(text, &r); {
	case err != nil:
		return nil, err
	case len(r.members) == 0:
		return nil, errNoMirrors
	case len(r.members) > maxMembers:
		return nil, errTooMany
	}
	return r.members, nil
}

// markPorts knows an ubuntu-ports tree by its name, as the lists do not say. Some have it in the host's name only.
func markPorts(members []pool.Member) {
	for i, m := range members {
		tree := m.URL.Path
		if tree == "" {
			tree = m.URL.Host
		}
		if strings.Contains(strings.ToLower(tree), "ubuntu-ports") {
			members[i].Not = []string{"amd64", "i386"}
		}
	}
}
