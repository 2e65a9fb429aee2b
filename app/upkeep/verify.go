package upkeep

import (
	"context"
	"errors"
	"io/fs"

	"aptriever/app/keeper"
	"aptriever/ports"
)

// Verify hashes every file, and removes those that are wrong. A draft is checked when it is resumed.
func (c *Chores) Verify(ctx context.Context) *Report {
	report := &Report{}
	report.note(c.forEach(ctx, func(item ports.Item) {
		if !item.Draft {
			c.verify(item, report)
		}
	}))
	return report
}

func (c *Chores) verify(item ports.Item, report *Report) {
	switch right, err := keeper.Recheck(c.Store, item.Key); {
	case errors.Is(err, fs.ErrNotExist): // a daemon has just evicted it
	case err != nil:
		report.note(err)
	case right:
		report.count(&report.Kept, item.Size)
	default:
		report.count(&report.Removed, item.Size)
	}
}
