package replicate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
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
}

// isAbsent allows for a bucket, which denies what it lacks.
func isAbsent(err error) bool {
	failure, _ := errors.AsType[pool.Failure](err)
	return failure.Cause == pool.Missing || failure.Status == http.StatusForbidden
}

func (r *run) elect(ctx context.Context, folder replica.Name, number replica.Manifests) (*suite, error) {
	s := &suite{run: r, release: folder.Join(release.Inline)}
	body, winner, err := r.electFile(ctx, s.release)
	if isAbsent(err) {
		s.release = folder.Join(release.Plain)
		if body, winner, err = r.electFile(ctx, s.release); isAbsent(err) {
			err = fmt.Errorf("upstream has neither this nor a Release: %w", err)
		}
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
	v, _, failure := s.run.Engine.Peek(ctx, s.winner, fetch.Paths{Path: name.Path()})
	return v.Modified, failure
}

// manifests gives the release files that are to be published, the one that was elected last.
func (s *suite) manifests(ctx context.Context) []manifest {
	s.gathering.Do(func() {
		elected := s.manifest(s.release.Base(), s.Body.File)
		switch {
		case s.release.Base() == release.Plain:
			s.gathered = []manifest{s.manifest(release.Inline, nil), s.manifest(release.Signature, s.Body.Signature), elected}
		case !s.damaged && !s.isNew(elected):
			s.gathered = []manifest{elected}
		default:
			plain := s.plain(ctx)
			s.gathered = []manifest{s.manifest(release.Signature, plain.Signature), s.manifest(release.Plain, plain.File), elected}
		}
		s.date(ctx)
	})
	return s.gathered
}

func (s *suite) manifest(base string, file []byte) manifest {
	return manifest{s.Folder.Join(replica.Name(base)), file, s.Body.Modified}
}

func (s *suite) isNew(m manifest) bool {
	return len(m.file) > 0 && (disk{Folder: s.run.Folder}).Hash(m.name, digest.SHA256) != digest.SHA256.Of(m.file)
}

// plain gives the Release that says the same as the suite's InRelease, or an empty one.
func (s *suite) plain(ctx context.Context) *release.Body {
	name, needed := s.Folder.Join(release.Plain), replica.Name(release.Plain)
	if s.Body.Trust == release.Verified {
		needed = release.Signature
	}
	if _, failure := s.peek(ctx, s.Folder.Join(needed)); !isAbsent(failure) {
		if body, _, err := s.run.electFile(ctx, name); err == nil && body.SameFiles(s.Body.Release) {
			return body
		}
	}
	return &release.Body{}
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
