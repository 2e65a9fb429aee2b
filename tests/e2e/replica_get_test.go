package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"aptriever/tests/rig"
)

var (
	diskImage  = map[string]string{"disk.img": rig.Noise("disk", 3*MB)}
	diskDigest = rig.SHA256.Of([]byte(diskImage["disk.img"]))
)

func serveDiskImage(t *testing.T, behaviours ...rig.Behaviour) (*rig.Mirror, string) {
	m := rig.NewMirror(t, rig.Files(diskImage), behaviours...)
	return m, m.URL() + "/disk.img"
}

// expectOnly checks a folder's files, and that nothing of aptriever's own is left in it.
func expectOnly(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	expectFiles(t, dir, want)
	if _, err := os.Stat(filepath.Join(dir, ".aptriever")); err == nil {
		t.Error(".aptriever is still there")
	}
}

func TestGetOneURL(t *testing.T) {
	each(t, map[string]rig.Behaviour{
		"plainly": rig.Honest, "by a redirect": rig.Redirect, "with no length": rig.Chunked, "after a cut": rig.First(1, rig.Cut(MB)),
	}, func(t *testing.T, b rig.Behaviour) {
		_, url := serveDiskImage(t, b)
		dir := t.TempDir()
		rig.Fetch(t, url, "--dir", dir).Expect(rig.Counts{New: 1})
		expectOnly(t, dir, diskImage)
	})
}

func TestGetNamesAFileAsItsURLOrTheUserDoes(t *testing.T) {
	t.Parallel()
	m, dir := rig.NewTLSMirror(t, rig.Files(map[string]string{"a b+c": "1", "d": "2"}), private...), t.TempDir()
	url := withPassword(m.URL())
	rig.Fetch(t, url+"/a%20b+c", url+"/d?signature=good", "-d", dir).Expect(rig.Counts{New: 2})
	rig.Fetch(t, url+"/d", "-o", filepath.Join(dir, "new/name")).Expect(rig.Counts{New: 1})
	expectOnly(t, dir, map[string]string{"a b+c": "1", "d": "2", "new/name": "2"})
	if asked := m.Requests("/d"); !strings.HasSuffix(asked[0].Target, "?signature=good") {
		t.Errorf("the query was lost: %v", asked)
	}
}

func TestGetPassesOverALiar(t *testing.T) {
	t.Parallel()
	liar, wrong := serveDiskImage(t, rig.Corrupt)
	_, right := serveDiskImage(t, behind)
	dir := t.TempDir()
	rig.Fetch(t, wrong, right, "--sha256", diskDigest, "-d", dir).Expect(rig.Counts{New: 1})
	expectOnly(t, dir, diskImage)
	if liar.Requests("").Bytes() == 0 {
		t.Error("the liar was never heard")
	}
}

func TestGetKeepsOnlyWhatMatchesItsDigest(t *testing.T) {
	t.Parallel()
	m, url := serveDiskImage(t)
	dir := t.TempDir()
	expectExit(t, rig.Fetch(t, url, "-d", dir, "--sha256", "abc").Result, 2, "not a SHA256")
	expectExit(t, rig.Fetch(t, url, "-d", dir, "--sha256", rig.SHA256.Of(nil)).Result, 1, "disk.img")
	expectFiles(t, dir, nil)

	sha512 := strings.ToUpper(rig.SHA512.Of([]byte(diskImage["disk.img"])))
	rig.Fetch(t, url, "-d", dir, "--sha512", sha512).Expect(rig.Counts{New: 1})
	m.Stop()
	rig.Fetch(t, url, "-d", dir, "--sha256", diskDigest).Expect(rig.Counts{Current: 1})
	expectOnly(t, dir, diskImage)
}

func TestGetReplacesAnotherFileOnlyWhenTold(t *testing.T) {
	each(t, map[string][]string{"with a digest": {"--sha256", diskDigest}, "without": nil}, func(t *testing.T, flags []string) {
		_, url := serveDiskImage(t)
		dir, mine := t.TempDir(), map[string]string{"disk.img": "mine"}
		args := append([]string{url, "-d", dir}, flags...)
		rig.Publish(dir, mine)
		expectExit(t, rig.Fetch(t, args...).Result, 1, "--overwrite")
		expectFiles(t, dir, mine)
		rig.Fetch(t, append(args, "--overwrite")...).OK()
		rig.Fetch(t, args...).Expect(rig.Counts{Current: 1})
		expectOnly(t, dir, diskImage)
	})
}

func TestGetAListHoweverItIsSaved(t *testing.T) {
	each(t, savedForms, func(t *testing.T, save func(string) string) {
		files := map[string]string{"a": "1", "b": "2", "c_1.0_all.deb": "3"}
		one, other := rig.NewMirror(t, rig.Files(files)).URL(), rig.NewMirror(t, rig.Files(files)).URL()
		list := fmt.Sprintf("# a comment\n%[1]s/a\n\n  %[1]s/b\t%[2]s/b %[3]s\n'%[1]s/c_1.0_all.deb' c_1.0_all.deb 1 SHA256:%[4]s",
			one, other, rig.SHA256.Of([]byte("2")), rig.SHA256.Of([]byte("3")))
		dir := t.TempDir()
		rig.Fetch(t, "--from", rig.TempFile(t, "list", []byte(save(list))), "-d", dir).Expect(rig.Counts{New: 3})
		expectOnly(t, dir, files)
	})
}

func TestGetTakesWhatAptPrints(t *testing.T) {
	t.Parallel()
	s, dir := upstream(t, plan{}), t.TempDir()
	apt := s.directApt()
	apt.Update()
	list := apt.Start("install", "--print-uris", "-qq", hello.Name, oddName.Name).Wait().Output
	rig.Fetch(t, "--from", rig.TempFile(t, "list", []byte(list)), "-d", dir).Expect(rig.Counts{New: 2})
	s.seed.Stop()
	expectSuccess(t, apt.Set("Dir::Cache::Archives", dir).Start("install", "--download-only", "--yes", hello.Name, oddName.Name).Wait(), "Need to get 0 B")
}

func TestGetGoesOnAfterAFailure(t *testing.T) {
	t.Parallel()
	m, url := serveDiskImage(t, rig.On("gone", rig.Status(http.StatusNotFound)))
	dir := t.TempDir()
	got := rig.Fetch(t, m.URL()+"/gone", url, "-d", dir)
	got.Expect(rig.Counts{New: 1, Failed: 1})
	expectExit(t, got.Result, 1, "404")
	expectFiles(t, dir, diskImage)
}

func TestGetResumesAfterAKill(t *testing.T) {
	each(t, map[string][]string{"with a digest": {"--sha256", diskDigest}, "without": nil}, func(t *testing.T, flags []string) {
		m, url := serveDiskImage(t, rig.Throttle(MB))
		dir := t.TempDir()
		args := append([]string{url, "-d", dir}, flags...)
		job := rig.StartJob(t, "get", args...)
		rig.Eventually(t, "most has been sent", func() bool { return m.Requests("").Bytes() > 2*MB })
		job.Signal(syscall.SIGKILL)
		expectFiles(t, dir, nil)

		m.Behave()
		if got := rig.Fetch(t, args...).OK(); got.ReceivedBytes >= 3*MB {
			t.Errorf("the second run took %d bytes: %v", got.ReceivedBytes, m.Requests(""))
		}
		expectOnly(t, dir, diskImage)
	})
}

func TestGetShowsBarsOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	rig.Need(t, "script")
	_, url := serveDiskImage(t, rig.Throttle(4*MB))
	command := rig.Binary(t) + " get " + url
	terminal := rig.StartConfined(t, "script", "--quiet", "--return", "--command", "stty cols 80 rows 24; TERM=xterm "+command, os.DevNull)
	pipe := rig.StartConfined(t, "sh", "-c", command).Wait()
	if pipe.Exit != 0 || strings.ContainsAny(pipe.Output, "\r\x1b") {
		t.Errorf("exit %d, and a pipe got %q", pipe.Exit, pipe.Output)
	}
	if got := terminal.Wait(); got.Exit != 0 || strings.Count(got.Output, "disk.img") < 2 || !strings.Contains(got.Output, "of 3.0 MB") {
		t.Errorf("exit %d, and a terminal got %q", got.Exit, got.Output)
	}
}
