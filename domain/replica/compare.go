package replica

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"aptriever/domain/digest"
)

// Unsettled stands for the ETag of a file that was written in the second of its answer. It may have changed
// again under the same size and time, so it is fetched once more.
const Unsettled = "unsettled"

var (
	errForeign = errors.New("a different file is there, which aptriever has no record of writing; move it away, or allow --overwrite")
	errUnknown = errors.New("a file is there that aptriever has no record of writing, and upstream does not say enough to compare them; move it away, or allow --overwrite")
)

type verdict uint8

const (
	fetch verdict = iota
	current
	lacking
	refuse
)

// A comparison sets a file upstream beside the tree's.
type comparison struct {
	planner
	File
	receipt *Receipt // may be nil
	local   Local
}

// sameTime allows for file systems that keep only even seconds.
func sameTime(a, b time.Time) bool { return !a.IsZero() && a.Sub(b).Abs() < 2*time.Second }

func (c *comparison) judge(collision error) (verdict, error) {
	if err := cmp.Or(collision, c.local.Obstacle); err != nil {
		return refuse, err
	}
	if r := c.receipt; r != nil && r.Standing == Absent {
		if c.receipt = nil; !c.local.Exists && r.Digest == c.Digest {
			return lacking, nil
		}
	}
	switch {
	case !c.local.Exists:
		return fetch, nil
	case c.Role != Manifest && c.isCurrent():
		return current, nil
	case c.isOurs(), c.Role == Manifest:
		return fetch, nil
	case c.Digest.IsZero() && (c.Size < 0 || c.Size == c.local.Size && c.Modified.IsZero()):
		return refuse, errUnknown
	}
	return refuse, errForeign
}

// isOurs reports whether aptriever has written the tree's file, or is allowed to take it over.
func (c *comparison) isOurs() bool {
	return c.terms.Overwrite || c.receipt != nil && c.receipt.Standing == Written
}

func (c *comparison) isCurrent() bool {
	r := c.receipt
	switch {
	case c.Size >= 0 && c.Size != c.local.Size:
		return false
	case c.terms.Trusts(c.Name):
		return r == nil || c.asReceipt()
	case !c.Digest.IsZero() && r != nil && r.Digest.Algorithm() == c.Digest.Algorithm() && r.Digest == c.Digest:
		return c.asReceipt()
	case !c.Digest.IsZero():
		return !c.differsByReceipt() && c.disk.Hash(c.Name, c.Digest.Algorithm()) == c.Digest
	case r != nil && r.Standing == Written:
		return c.unchangedUpstream() && c.asReceipt()
	}
	return c.Size >= 0 && sameTime(c.Modified, c.local.Modified) && (r == nil || !c.terms.VerifyContent || c.asReceipt())
}

// differsByReceipt spares the hashing of a file that is known to be another.
func (c *comparison) differsByReceipt() bool {
	r := c.receipt
	return r != nil && r.Digest.Algorithm() == c.Digest.Algorithm() && r.Modified.Equal(c.local.Modified) && !c.terms.VerifyContent
}

// asReceipt reports whether the tree's file is still the one in its receipt. Its time vouches for that, if it has not changed.
func (c *comparison) asReceipt() bool {
	r := c.receipt
	if !c.local.Exists || r.Size != c.local.Size {
		return false
	}
	return sameTime(r.Modified, c.local.Modified) && !c.terms.VerifyContent || c.disk.Hash(r.Name, r.Digest.Algorithm()) == r.Digest
}

func (c *comparison) unchangedUpstream() bool {
	r := c.receipt
	known := c.Size >= 0 || c.ETag != "" || !c.Modified.IsZero()
	sameTag := strings.TrimPrefix(r.ETag, "W/") == strings.TrimPrefix(c.ETag, "W/") || r.ETag == "" || c.ETag == ""
	return known && sameTag && r.ETag != Unsettled && (c.Modified.IsZero() || c.Modified.Equal(r.Modified))
}

// Trusts reports whether a file that is in the tree is taken to be current without asking upstream.
func (t *Terms) Trusts(n Name) bool { return t.MissingOnly && !t.Check.Match(n) }

// renewed gives the receipt of a current file, and whether that or the file's time has to be written.
func (c *comparison) renewed() (next Receipt, differs bool) {
	if r := c.receipt; r != nil && r.Size == c.local.Size && (c.Digest.IsZero() || c.Digest == r.Digest) {
		next = *r
	} else {
		next = c.found()
	}
	if c.isOurs() {
		next.Standing = Written
	}
	moved := !sameTime(next.Modified, c.local.Modified)
	if next.Obsolete = (time.Time{}); moved && next.Standing == Found {
		next.Modified = c.local.Modified.Truncate(time.Second)
	}
	return next, c.receipt == nil || moved || next.Digest != c.receipt.Digest || next.Standing != c.receipt.Standing || !c.receipt.Obsolete.IsZero()
}

// found gives a receipt for the tree's file, as it is.
func (c *comparison) found() Receipt {
	r := Receipt{Name: c.Name, Standing: Found, Size: c.local.Size, Digest: c.Digest, Modified: c.local.Modified.Truncate(time.Second), ETag: c.ETag}
	if r.Digest.IsZero() {
		r.Digest = c.disk.Hash(c.Name, digest.SHA256)
	}
	return r
}

// before describes a file that is to be replaced. It has a digest only if that is still true.
func (c *comparison) before() Receipt {
	r := Receipt{Name: c.Name, Standing: Found, Size: c.local.Size, Modified: c.local.Modified}
	if c.isOurs() {
		r.Standing = Written
	}
	if c.Role == Manifest {
		r.Digest = c.disk.Hash(c.Name, digest.SHA256)
	} else if c.Digest.IsZero() && c.receipt != nil && c.asReceipt() {
		r.Digest = c.receipt.Digest
	}
	return r
}
