package replicate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"aptriever/app/fetch"
	"aptriever/domain/digest"
	"aptriever/domain/pool"
	"aptriever/domain/release"
	"aptriever/domain/replica"
)

// A suite is one that has been elected.
type suite struct {
	*replica.Suite
	run     *run
	release replica.Name  // the file that it came in
	winner  fetch.Canvass // the mirror that it came from
	damaged bool          // the tree has lost one of its release files

	gathering sync.Once
	gathered  []manifest
	failure   error
}

func (r *run) elect(ctx context.Context, folder replica.Name, number replica.Manifests) (*suite, error) {
	s := &suite{run: r, release: folder.Join(release.Inline)}
	body, winner, err := r.electFile(ctx, s.release)
	if replica.IsAbsent(err) {
		s.release = folder.Join(release.Plain)
		if body, winner, err = r.electFile(ctx, s.release); replica.IsAbsent(err) {
			err = fmt.Errorf("there is neither this nor a Release under %s: %w", r.origin.Origin.Shown(), err)
		}
	}
	if err == nil {
		err = r.GoesBack(r.now(), r.dateInTree(s.release), body.Date)
	}
	if err != nil {
		return nil, err
	}
	if s.Suite, err = replica.NewSuite(folder, body, number, &r.Terms); err != nil {
		return nil, err
	}
	s.winner = winner
	return s, nil
}

// dateInTree gives the date of a release that has been published, or none.
func (r *run) dateInTree(name replica.Name) (date time.Time) {
	blob, err := r.Folder.Open(name)
	if err != nil {
		return date
	}
	defer blob.Close()
	head, _ := io.ReadAll(io.LimitReader(blob, release.PeekSize)) // what cannot be read has no date
	if published, err := release.ParseHead(head); err == nil {
		date = published.Date
	}
	return date
}

func (r *run) electFile(ctx context.Context, name replica.Name) (*release.Body, fetch.Canvass, error) {
	switch body, winner, failure := r.origin.Elect(ctx, name.Path()); {
	case failure.Failed():
		return nil, winner, failure
	case body.Release == nil:
		return nil, winner, fmt.Errorf("upstream sent something else, perhaps a login page: %w", body.Load())
	case r.Keyring != "" && body.Trust != release.Verified:
		return nil, winner, errors.New("it is signed by no key in the keyring")
	default:
		return body, winner, nil
	}
}

// peek asks the mirror that has this very release about one of its files. To hear every mirror deny a file takes long.
func (s *suite) peek(ctx context.Context, name replica.Name) (time.Time, pool.Failure) {
	v, failure := s.run.Engine.Peek(ctx, s.winner, fetch.Paths{Path: name.Path()})
	return v.Modified, failure
}

// manifests gives the release files that are to be published, the one that was elected last.
func (s *suite) manifests(ctx context.Context) ([]manifest, error) {
	s.gathering.Do(func() {
		elected := s.manifest(s.release.Base(), s.Body.File)
		switch {
		case s.release.Base() == release.Plain:
			s.gathered = []manifest{s.manifest(release.Inline, nil), s.manifest(release.Signature, s.Body.Signature), elected}
		case !s.damaged && !s.run.Overwrite && !s.isNew(elected):
			s.gathered = []manifest{elected}
		default:
			var plain release.Body
			plain, s.failure = s.plain(ctx)
			s.gathered = []manifest{s.manifest(release.Signature, plain.Signature), s.manifest(release.Plain, plain.File), elected}
		}
		s.date(ctx)
	})
	return s.gathered, s.failure
}

func (s *suite) manifest(base string, file []byte) manifest {
	return manifest{s.Folder.Join(replica.Name(base)), file, s.Body.Modified}
}

func (s *suite) isNew(m manifest) bool {
	return len(m.file) > 0 && (disk{Folder: s.run.Folder}).Hash(m.name, digest.SHA256) != digest.SHA256.Of(m.file)
}

// plain gives the Release that says the same as the suite's InRelease, or an empty one if upstream has none.
func (s *suite) plain(ctx context.Context) (release.Body, error) {
	needed := replica.Name(release.Plain)
	if s.Body.Trust == release.Verified {
		needed = release.Signature
	}
	if _, failure := s.peek(ctx, s.Folder.Join(needed)); replica.IsAbsent(failure) {
		return release.Body{}, nil
	}
	switch body, _, err := s.run.electFile(ctx, s.Folder.Join(release.Plain)); {
	case replica.IsPassing(err):
		return release.Body{}, fmt.Errorf("not published, as the Release that goes with it cannot be had: %w", err)
	case err == nil && body.SameFiles(s.Body.Release):
		return *body, nil
	}
	return release.Body{}, nil
}

// date gives the release files that are new their times upstream.
func (s *suite) date(ctx context.Context) {
	for i := range s.gathered {
		if m := &s.gathered[i]; s.isNew(*m) {
			modified, _ := s.peek(ctx, m.name)
			m.modified = cmp.Or(modified, m.modified)
		}
	}
}
