package world

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/clearsign"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
)

// Lag is how far a lagging mirror is behind.
const Lag = 48 * time.Hour

// An Archive is what the distributions of a world publish, under a key that the site trusts.
type Archive struct {
	dir string
	key *rig.Key
}

// noTest lets the rig make a key outside a test. The key's file goes with the run's folder.
type noTest struct{ testing.TB }

func (noTest) Cleanup(func()) {}
func (noTest) Helper()        {}

func newArchive(dir string) *Archive { return &Archive{dir: dir, key: rig.NewKey(noTest{})} }

// Root is the folder of the published trees.
func (a *Archive) Root() string { return filepath.Join(a.dir, "current") }

// staleRoot holds what lagging mirrors have in place of the same names in the root.
func (a *Archive) staleRoot() string { return filepath.Join(a.dir, "stale") }

// Publish puts a suite on all mirrors. Lagging ones keep its previous release, if there is one.
func (a *Archive) Publish(s Suite) error {
	files, release := s.files()
	for _, tree := range s.trees() {
		dir := path.Join(tree, "dists", s.Name)
		if err := a.retire(dir); err != nil {
			return err
		}
		if err := a.writeRelease(filepath.Join(a.Root(), dir), release, s.Date); err != nil {
			return err
		}
	}
	return writeFiles(a.Root(), files)
}

func (a *Archive) retire(dir string) error {
	stale := filepath.Join(a.staleRoot(), dir)
	if err := errors.Join(os.RemoveAll(stale), os.MkdirAll(filepath.Dir(stale), 0o755)); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(a.Root(), dir), stale); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

var dateField = regexp.MustCompile(`(?m)^Date: (.*)$`)

// Backdate gives lagging mirrors an older release of a real Debian suite: the same text, with an earlier date.
func (a *Archive) Backdate(suite string, inRelease []byte) error {
	signed, _ := clearsign.Decode(inRelease)
	if signed == nil || !dateField.Match(signed.Plaintext) {
		return fmt.Errorf("%s has no signed date", suite)
	}
	date, err := time.Parse(time.RFC1123, string(dateField.FindSubmatch(signed.Plaintext)[1]))
	if err != nil {
		return err
	}
	date = date.Add(-Lag)
	text := dateField.ReplaceAll(signed.Plaintext, []byte("Date: "+date.Format(time.RFC1123)))
	return a.writeRelease(filepath.Join(a.staleRoot(), scenario.Debian, "dists", suite), text, date)
}

// writeRelease writes both forms, as Debian does. They share one signature.
func (a *Archive) writeRelease(dir string, text []byte, date time.Time) error {
	inline := a.key.Clearsign(text)
	signature := inline[bytes.LastIndex(inline, []byte("-----BEGIN PGP SIGNATURE-----")):]
	return errors.Join(
		writeDated(filepath.Join(dir, "InRelease"), inline, date),
		writeDated(filepath.Join(dir, "Release"), text, date),
		writeDated(filepath.Join(dir, "Release.gpg"), signature, date),
	)
}

// Put puts a file that no release lists on all mirrors. Its name begins with its tree's.
func (a *Archive) Put(name string, data []byte, modified time.Time) error {
	return writeDated(filepath.Join(a.Root(), name), data, modified)
}
