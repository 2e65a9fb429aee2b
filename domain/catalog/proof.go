package catalog

import (
	"maps"
	"time"

	"aptriever/domain/release"
	"aptriever/domain/route"
)

// proofLife outlasts the lists of a machine that updates now and then.
const proofLife = 30 * 24 * time.Hour

// Proofs holds when a release or an index last parsed, by its path. Only under their roots is a stranger's origin served.
type Proofs map[route.Path]time.Time

// With gives the proofs that still hold, and one more.
func (proofs Proofs) With(now time.Time, p route.Path) Proofs {
	next := Proofs{}
	maps.Copy(next, proofs)
	maps.DeleteFunc(next, func(_ route.Path, at time.Time) bool { return now.Sub(at) > proofLife })
	next[p] = now
	return next
}

// Cover reports whether a path lies under a root that has proved itself. A zero time lets no proof expire.
// A flat repository's packages may lie anywhere, as only the client knows where its root is.
func (proofs Proofs) Cover(now time.Time, p route.Path) bool {
	for proof, at := range proofs {
		root, suite := release.SuiteOf(proof)
		if _, inside := p.Under(root); now.Sub(at) <= proofLife && (inside || suite == "" && IsPackage(p)) {
			return true
		}
	}
	return false
}
