package ports

import (
	"context"
	"errors"

	"aptriever/domain/pool"
)

// ErrNotEC2 is a Directory's final answer that this machine is not on EC2.
var ErrNotEC2 = errors.New("not on EC2")

// A Directory tells where the world's mirrors are, and where this site is. Each call is one try, bounded in time and size.
type Directory interface {
	// Mirrors reads a list. A page that is no such list, or that names no mirror, is an error.
	Mirrors(ctx context.Context, list pool.List) ([]pool.Member, error)
	// Location gives where this site's traffic surfaces.
	Location(ctx context.Context) (pool.Location, error)
	// Region gives the EC2 region that this machine runs in.
	Region(ctx context.Context) (string, error)
}
