package replicate

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
)

// mostChanges bounds the memory of one commit.
const mostChanges = 4096

var errHole = errors.New("not published, as a file that it lists could not be had")

// A waiter is a change that is made together with the first of its manifests.
type waiter struct {
	replica.Change
	role     replica.Role
	listedBy replica.Manifests
}

// took takes a file that has been fetched.
func (r *run) took(f replica.File, s staged) {
	w := waiter{r.plan.Change(s.Receipt, s.draft), f.Role, f.ListedBy}
	r.mu.Lock()
	if r.plan.Waits(f) {
		r.waiting = append(r.waiting, w)
	} else {
		r.pending = append(r.pending, w)
	}
	full := len(r.pending) >= mostChanges
	if r.mu.Unlock(); full {
		r.commitPending()
	}
}

func (r *run) commitPending() {
	r.committing.Lock()
	defer r.committing.Unlock()
	r.mu.Lock()
	pending := r.pending
	r.pending = nil
	r.mu.Unlock()
	r.commit(pending, "")
}

// commit makes changes, and reports whether it made them all.
func (r *run) commit(changes []waiter, swap replica.Name) bool {
	batch := replica.Batch{Swap: swap}
	for _, w := range changes {
		batch.Changes = append(batch.Changes, w.Change)
	}
	failures := r.apply(batch)
	for _, w := range changes {
		if err := failures[w.Name]; err != nil {
			r.fail(w.Name, w.listedBy, err)
		} else if action, counts := w.Action(); counts {
			r.count(w.Name, w.Size, action)
		}
	}
	return len(failures) == 0
}

func (r *run) apply(batch replica.Batch) map[replica.Name]error {
	if r.DryRun || len(batch.Changes) == 0 {
		return nil
	}
	return r.Folder.Commit(batch)
}

// applyAll makes the same change to all files of a list.
func (r *run) applyAll(list *replica.List, act replica.Act, moveTo string) {
	batch := replica.Batch{MoveTo: moveTo}
	flush := func() {
		failures := r.apply(batch)
		for _, c := range batch.Changes {
			if err := failures[c.Name]; err != nil {
				r.fail(c.Name, 0, err)
			} else if act == replica.Remove {
				r.count(c.Name, c.Size, replica.Removed)
			}
		}
		batch.Changes = batch.Changes[:0]
	}
	for f := range list.All {
		if batch.Changes = append(batch.Changes, replica.Change{Act: act, Receipt: f.Receipt}); len(batch.Changes) == mostChanges {
			flush()
		}
	}
	flush()
}

// dispose deals with the files that no published manifest lists any more.
func (r *run) dispose() {
	r.applyAll(&r.plan.Retire, replica.Note, "")
	r.applyAll(&r.plan.Forget, replica.Forget, "")
	r.report.Obsolete += int64(r.plan.Obsolete)
	switch r.Obsolete {
	case replica.Preview:
		for f := range r.plan.Remove.All {
			r.count(f.Name, f.Size, replica.Obsolete)
		}
	case replica.Move:
		r.applyAll(&r.plan.Remove, replica.Remove, ".obsolete/"+r.now().UTC().Format(time.DateOnly))
	default:
		r.applyAll(&r.plan.Remove, replica.Remove, "")
	}
}

// A manifest is one as it is to be published. With no bytes, the tree is to have none of its name.
type manifest struct {
	name     replica.Name
	file     []byte
	modified time.Time
}

// publishTogether puts manifests into the tree, with what has waited for them and some further changes.
func (r *run) publishTogether(number replica.Manifests, swap replica.Name, further []replica.Change, manifests ...manifest) {
	name := manifests[len(manifests)-1].name
	if r.holes&number != 0 {
		r.hold(name, number, errHole)
		return
	}
	var last []waiter
	for _, m := range manifests {
		changes, err := r.stageManifest(m)
		if err != nil {
			r.hold(m.name, number, err)
			return
		}
		last = append(last, waiters(changes, replica.Manifest, number)...)
	}
	first := append(r.takeWaiting(number), waiters(further, replica.Index, number)...)
	if swap != "" {
		r.commit(append(first, last...), swap)
	} else if r.commit(first, "") {
		r.commit(last, "")
	}
}

func waiters(changes []replica.Change, role replica.Role, number replica.Manifests) (all []waiter) {
	for _, c := range changes {
		all = append(all, waiter{c, role, number})
	}
	return all
}

// takeWaiting gives what has waited for a manifest, in the order of publication.
func (r *run) takeWaiting(number replica.Manifests) (taken []waiter) {
	r.waiting = slices.DeleteFunc(r.waiting, func(w waiter) bool {
		if w.listedBy&number != 0 {
			taken = append(taken, w)
		}
		return w.listedBy&number != 0
	})
	slices.SortStableFunc(taken, func(a, b waiter) int { return cmp.Compare(a.role, b.role) })
	return taken
}

// stageManifest gives the change that a manifest takes, if any.
func (r *run) stageManifest(m manifest) ([]replica.Change, error) {
	if len(m.file) == 0 {
		return r.plan.Withdrawal(m.name), nil
	}
	s := staged{Name: m.name, Size: int64(len(m.file)), Digest: digest.SHA256.Of(m.file)}
	needed, err := r.plan.Needs(m.name, s.Digest)
	switch {
	case err != nil:
		return nil, err
	case !needed && r.Overwrite:
		return []replica.Change{r.plan.Keeping(m.name)}, nil
	case !needed:
		r.count(m.name, s.Size, replica.Current)
		return nil, nil
	}
	if s.Modified = r.plan.TimeFor(m.name, cmp.Or(m.modified, r.now())); !r.DryRun {
		s, err = r.stageCopy(s.Receipt, bytes.NewReader(m.file))
	}
	return []replica.Change{r.plan.Change(s.Receipt, s.draft)}, err
}

// stageCopy makes a draft of bytes that are at hand.
func (r *run) stageCopy(receipt replica.Receipt, from io.Reader) (staged, error) {
	s := staged{receipt, receipt.DraftID()}
	draft, _, err := r.Folder.Draft(s.draft, s.Size)
	if err != nil {
		return s, err
	}
	defer draft.Close()
	h := s.Digest.Algorithm().New()
	if _, err := io.Copy(io.MultiWriter(h, io.NewOffsetWriter(draft, 0)), from); err != nil {
		return s, err
	}
	if s.Digest.Algorithm().FromBytes(h.Sum(nil)) != s.Digest {
		return s, errors.New("it has changed on the disk during the run")
	}
	return s, draft.Commit(s.Digest)
}
