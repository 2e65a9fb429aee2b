package e2e_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"aptriever/tests/rig"
)

// A replica is a folder, and the command line that keeps it.
type replica struct {
	t    *testing.T
	dir  string
	args []string // URLs, and then flags
}

// newReplica leaves it to aptriever to make the folder.
func newReplica(t *testing.T, args ...string) *replica {
	return &replica{t, filepath.Join(rig.PublicDir(t), "replica"), args}
}

func (r *replica) start(more ...string) *rig.Job {
	args := slices.Concat(r.args, more)
	urls := slices.IndexFunc(append(args, "-"), func(arg string) bool { return arg[0] == '-' })
	return rig.StartJob(r.t, "sync", slices.Insert(args, urls, r.dir)...)
}

func (r *replica) sync(more ...string) rig.Outcome {
	r.t.Helper()
	return r.start(more...).Outcome()
}

func (r *replica) path(name string) string { return filepath.Join(r.dir, name) }

func (r *replica) tree() rig.Tree { return rig.Snapshot(r.dir) }

// expectNames checks which files with some text in their paths are there.
func (r *replica) expectNames(containing string, want ...string) {
	r.t.Helper()
	got := slices.DeleteFunc(r.tree().Names(), func(name string) bool { return !strings.Contains(name, containing) })
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		r.t.Fatalf("the replica has %q\nwant %q", got, want)
	}
}

func (r *replica) expectContents(want map[string]string) {
	r.t.Helper()
	expectFiles(r.t, r.dir, want)
}

func expectFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	if got := rig.Snapshot(dir).Contents(); !maps.Equal(got, want) {
		t.Fatalf("the folder has %.40q\nwant %.40q", got, want)
	}
}

// expectUntouched checks that an action neither writes nor replaces nor removes a file.
func (r *replica) expectUntouched(action func()) {
	r.t.Helper()
	before := r.tree()
	action()
	after := r.tree()
	for _, name := range slices.Concat(before.Names(), after.Names()) {
		if before[name] != after[name] {
			r.t.Fatalf("%s was touched", name)
		}
	}
}

// expectIdle checks that a run costs one conditional request for a manifest, and no rewrite.
func (r *replica) expectIdle(m *rig.Mirror) {
	r.t.Helper()
	m.Forget()
	r.expectUntouched(func() { r.sync().OK() })
	if asked := m.Requests(""); len(asked) != 1 || asked[0].Status != http.StatusNotModified {
		r.t.Errorf("an unchanged upstream was asked: %v", asked)
	}
}

func (s *site) replica(flags ...string) *replica {
	suite := s.repo.Suite
	if s.repo.Flat != "" {
		suite = s.repo.Flat
	}
	return newReplica(s.t, slices.Concat(s.urls(), []string{"--suite", suite}, flags)...)
}

// apt is a machine that has only the replica, through nginx.
func (r *replica) apt(repo *rig.Repo) *rig.Apt {
	return rig.NewApt(r.t, repo.Sources(rig.Nginx(r.t, r.dir))).Set("Acquire::Retries", "0")
}

func (r *replica) expectPackages(repo *rig.Repo, packages ...rig.Package) {
	r.t.Helper()
	var paths []string
	for _, p := range packages {
		paths = append(paths, repo.Path(p))
	}
	r.expectNames(".deb", paths...)
}

func TestAptNeedsOnlyTheReplica(t *testing.T) {
	each(t, map[string]rig.Layout{
		"plain":            {},
		"by-hash":          {ByHash: true, Hashes: []rig.Hash{rig.MD5, rig.SHA256, rig.SHA512}},
		"detached":         {Signing: rig.Detached},
		"unsigned":         {Signing: rig.Unsigned},
		"only Packages.xz": compressed(rig.XZ),
		"updates/main":     {Components: "updates/main"},
		"pdiffs":           {PDiffs: true},
		"flat at /":        {Flat: "/"},
		"flat at ./":       {Flat: "./"},
		"flat at binary/":  {Flat: "binary/"},
	}, func(t *testing.T, layout rig.Layout) {
		withSource := rig.Package{Name: "tool", Size: kB, Source: true}
		s := upstream(t, plan{layout: layout, packages: []rig.Package{hello, oddName, withSource}})
		r := s.replica("--sources")
		if layout.Flat == "" {
			r = s.replica("--sources", "--component", "main")
		}
		r.sync().OK()
		apt := r.apt(s.repo)
		apt.Sync(s.repo.Current())

		newest := s.repo.Publish(hello2)
		r.sync().OK()
		s.seed.Stop()
		apt.Sync(newest)
	})
}

func TestDebootstrapNeedsOnlyTheReplica(t *testing.T) {
	t.Parallel()
	rig.NeedRoot(t)
	base := []rig.Package{
		{Name: "base-files", Size: kB, Fields: "Priority: required\nDepends: libc6\n"},
		{Name: "libc6", Size: kB}, {Name: "apt", Size: kB}, {Name: "usr-is-merged", Size: kB},
	}
	s := upstream(t, plan{layout: rig.Layout{ByHash: true}, packages: base})
	r, root := s.replica(), t.TempDir()
	r.sync().OK()
	s.seed.Stop()
	expectSuccess(t, rig.Run(t, "debootstrap", "--download-only", "--variant=minbase", "--arch=amd64",
		"--keyring="+s.repo.Key.Keyring, s.repo.Suite, root, rig.Nginx(t, r.dir)), "Validating libc6")
}

func TestAptWorksWhileAReplicaIsRenewed(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	r, old := s.replica(), s.repo.Current()
	r.sync().OK()
	apt := r.apt(s.repo)

	newest, held := s.repo.Publish(hello2, large), make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	s.behave(rig.On(large.Name, func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		<-held
		next(w, r)
	}))
	job := r.start()
	rig.Eventually(t, "the last package is asked for", func() bool { return len(s.seed.Requests(large.Name)) > 0 })
	apt.Sync(old)

	release()
	job.Outcome().OK()
	apt.Download(hello) // by the older lists
	apt.Sync(newest)
}

var (
	mainAmd64    = rig.Section{Component: "main", Architecture: "amd64", Packages: []rig.Package{{Name: "tool", Source: true}}}
	mainArm64    = rig.Section{Component: "main", Architecture: "arm64", Packages: []rig.Package{{Name: "boot", File: "boot_arm64.deb"}}}
	contribAmd64 = rig.Section{Component: "contrib", Architecture: "amd64", Packages: []rig.Package{{Name: "game"}}}
)

func distribution(t *testing.T, sections ...rig.Section) *site {
	s := upstream(t, plan{layout: rig.Layout{Components: "main contrib", Signing: rig.Inline, ByHash: true}})
	s.repo.PublishSections(sections...)
	return s
}

func TestAReplicaHasAllIndexesOfWhatIsSelected(t *testing.T) {
	type selection struct {
		flags []string
		want  []rig.Section
	}
	each(t, map[string]selection{
		"all":          {nil, []rig.Section{mainAmd64, mainArm64, contribAmd64}},
		"component":    {[]string{"--component", "main"}, []rig.Section{mainAmd64, mainArm64}},
		"architecture": {[]string{"--arch", "amd64"}, []rig.Section{mainAmd64, contribAmd64}},
	}, func(t *testing.T, c selection) {
		s := distribution(t, mainAmd64, mainArm64, contribAmd64)
		r := s.replica(c.flags...)
		r.sync().OK()

		var packages []rig.Package
		want := map[string]string{s.repo.InSuite("InRelease"): string(s.release(s.repo.Current()))}
		for _, section := range c.want {
			packages = append(packages, section.Packages...)
			for _, index := range append(section.Extras(), section.Component+"/binary-"+section.Architecture+"/Packages") {
				name := s.repo.InSuite(index + ".gz")
				data := s.repo.Current().File(name)
				want[name], want[filepath.Dir(name)+"/by-hash/SHA256/"+rig.SHA256.Of(data)] = string(data), string(data)
			}
		}
		for _, p := range packages {
			want[s.repo.Path(p)] = string(p.Deb())
		}
		r.expectContents(want)
	})
}

func TestAReplicaOfSomePackages(t *testing.T) {
	app := rig.Package{Name: "app", Fields: "Depends: lib (>= 1.0), mailer\n"}
	lib9, lib10 := rig.Package{Name: "lib", Version: "1.9"}, rig.Package{Name: "lib", Version: "1.10"}
	libBeta := rig.Package{Name: "lib", Version: "1.10~beta"}
	mailer := rig.Package{Name: "postman", Fields: "Provides: mailer\n"}
	type selection struct {
		flags []string
		want  []rig.Package
	}
	each(t, map[string]selection{
		"with dependencies": {[]string{"--package", "app", "--newest", "1"}, []rig.Package{app, lib10, mailer}},
		"the newest two":    {[]string{"--newest", "2"}, []rig.Package{app, lib10, libBeta, mailer, hello}},
	}, func(t *testing.T, c selection) {
		s := distribution(t, rig.Section{Component: "main", Architecture: "amd64", Packages: []rig.Package{app, lib10, lib9, libBeta, mailer, hello}})
		r := s.replica(append(c.flags, "--component", "main")...)
		r.sync().OK()
		r.expectPackages(s.repo, c.want...)
		apt := r.apt(s.repo)
		apt.Update()
		expectSuccess(t, apt.Start("install", "--download-only", "--yes", app.Name).Wait(), "3 newly installed")
	})
}

func TestAMistypedSelectionIsNamed(t *testing.T) {
	each(t, map[string]string{"--component": "mian", "--arch": "x86_64", "--package": "helo"}, func(t *testing.T, typed string) {
		got := upstream(t, plan{}).replica().sync(filepath.Base(t.Name()), typed)
		expectExit(t, got.Result, 1, typed)
	})
}

func TestSupersededPackagesStayForTheGracePeriod(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{packages: []rig.Package{hello, oddName}})
	r := s.replica()
	r.sync().OK()
	s.repo.Publish(hello2)
	r.sync().OK()
	r.expectPackages(s.repo, hello, hello2, oddName)
	r.sync("--grace", "0").OK()
	r.expectPackages(s.repo, hello2, oddName)
}

func TestASecondSuiteRemovesNothingOfTheFirst(t *testing.T) {
	t.Parallel()
	stable := rig.NewRepo(t, rig.Layout{}, hello, oddName)
	next := rig.NewRepo(t, rig.Layout{Suite: "next"}, hello)
	r := newReplica(t, rig.NewMirror(t, rig.Suites{stable, next}).URL(), "--grace", "0", "--allow-shrink")
	r.sync("--suite", "stable").OK()
	r.sync("--suite", "next").OK()
	next.Publish(hello2) // stable still lists the older one
	r.sync("--suite", "next").OK()
	r.apt(stable).Sync(stable.Current())
	r.apt(next).Sync(next.Current())
}

func TestAReplicaFollowsARepublishedPackage(t *testing.T) {
	t.Parallel()
	s, again := upstream(t, plan{}), hello
	r := s.replica()
	r.sync().OK()
	again.Seed = 1
	newest := s.repo.Publish(again)
	r.sync().OK()
	r.apt(s.repo).Sync(newest)
}

func TestAnUnchangedArchiveCostsOneRequest(t *testing.T) {
	each(t, map[string]rig.Layout{"by-hash": {ByHash: true}, "flat": {Flat: "./"}}, func(t *testing.T, layout rig.Layout) {
		s := upstream(t, plan{layout: layout})
		r := s.replica()
		r.sync().OK()
		r.expectIdle(s.seed)
	})
}

func TestADamagedArchiveIsMended(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	r := s.replica()
	r.sync().OK()
	whole := r.tree().Contents()
	sure(t, os.Truncate(r.path(s.repo.Path(hello)), 10))
	sure(t, os.Truncate(r.path(s.repo.InSuite(packagesGz)), 10))
	sure(t, os.Remove(r.path(s.repo.Path(oddName))))
	r.sync().OK()
	r.expectContents(whole)
}

func TestAReleaseIsNotPublishedOverAHole(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	r, old := s.replica("--grace", "0"), s.repo.Current()
	r.sync().OK()
	newest := s.repo.Publish(hello2)
	s.behave(rig.On(s.repo.Path(hello2), rig.Status(http.StatusNotFound)))
	expectExit(t, r.sync().Result, 1, s.repo.Path(hello2))
	apt := r.apt(s.repo)
	apt.Sync(old)
	s.behave()
	r.sync().OK()
	apt.Sync(newest)
}

func TestAPasswordInAReplicasURLShowsNowhere(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{packages: []rig.Package{hello, oddName}, mirrors: private})
	r := newReplica(t, withPassword(s.seed.URL()), "--suite", "stable", "--grace", "0")
	r.sync().OK()
	s.repo.Publish(hello2)
	r.sync().OK()
	r.expectPackages(s.repo, hello2, oddName)

	s.behave(rig.BasicAuth(user, "another"))
	refused := r.sync()
	expectExit(t, refused.Result, 1, "401")
	texts := []string{refused.Output}
	for _, failure := range refused.Failures {
		texts = append(texts, failure.Name, failure.Reason)
	}
	for _, path := range filesUnder(r.dir, "") {
		data, err := os.ReadFile(path)
		sure(t, err)
		texts = append(texts, path, string(data))
	}
	for _, text := range texts {
		if strings.Contains(text, password) || strings.Contains(text, basic(password)) {
			t.Errorf("the password is in %.300q", text)
		}
	}
}

func TestAReplicaTakesOnlyWhatItsKeyringSigned(t *testing.T) {
	t.Parallel()
	s := upstream(t, plan{})
	r := s.replica()
	expectExit(t, r.sync("--keyring", rig.NewKey(t).Keyring).Result, 1, "key")
	r.expectNames("")
	r.sync("--keyring", s.repo.Key.Keyring).OK()
	expectExit(t, r.sync("--keyring", rig.NewKey(t).Keyring).Result, 1, "key")
}
