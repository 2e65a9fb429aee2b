package replica_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/replica"
)

func filesOf(count int, text string) map[replica.Name]content {
	files := map[replica.Name]content{}
	for i := range count {
		files[replica.Name(fmt.Sprint(len(text), "-", i))] = content{text, epoch}
	}
	return files
}

func TestAnUnchangedTreeIsNotReadUnlessThatIsAskedFor(t *testing.T) {
	for _, digests := range []bool{true, false} {
		m, u := newModel(), upstream{files: filesOf(1, "good"), digests: digests}
		m.sync(t, epoch, &replica.Terms{}, u)
		m.files["4-0"] = content{"evil", epoch}
		if plan := m.plan(t, epoch, &replica.Terms{}, u); plan.Current.Len() != 1 || m.hashed > 0 {
			t.Errorf("%d are current after %d hashes", plan.Current.Len(), m.hashed)
		}
		if m.sync(t, epoch, &replica.Terms{VerifyContent: true}, u); m.files["4-0"].text != "good" {
			t.Error("the rot was not mended")
		}
	}
}

func TestOnlyOverwriteReplacesAForeignFile(t *testing.T) {
	m, u := newModel(), upstream{files: filesOf(1, "theirs"), digests: true}
	m.files["6-0"] = content{"mine", epoch}
	if plan := m.sync(t, epoch, &replica.Terms{}, u); !strings.Contains(plan.Fetch.Refusals[0].Err.Error(), "--overwrite") {
		t.Errorf("the refusal is %v", plan.Fetch.Refusals)
	}
	if m.sync(t, epoch, &replica.Terms{Overwrite: true}, u); m.files["6-0"].text != "theirs" {
		t.Error("it was not replaced")
	}
}

func TestAPlanThatLosesMostIsRefused(t *testing.T) {
	for _, c := range []struct {
		name    string
		terms   replica.Terms
		next    map[replica.Name]content
		refused bool
	}{
		{"half stays", replica.Terms{Obsolete: replica.Delete}, filesOf(5, "x"), false},
		{"less stays", replica.Terms{Obsolete: replica.Delete}, filesOf(4, "x"), true},
		{"and that is allowed", replica.Terms{Obsolete: replica.Delete, AllowShrink: true}, nil, false},
		{"nothing is removed", replica.Terms{Obsolete: replica.Keep}, filesOf(1, "x"), false},
		{"but nothing is left", replica.Terms{Obsolete: replica.Keep}, nil, true},
		{"a snapshot takes the place of all", replica.Terms{Kind: replica.Feed, Obsolete: replica.Delete}, filesOf(1, "xxxxx"), false},
		{"another tree takes its place", replica.Terms{Kind: replica.Tree, Obsolete: replica.Delete}, filesOf(20, "xx"), true},
		{"a feed has next to nothing", replica.Terms{Kind: replica.Feed, Obsolete: replica.Delete}, filesOf(2, "x"), true},
	} {
		m := newModel()
		m.sync(t, epoch, &c.terms, upstream{files: filesOf(10, "x"), digests: true})
		if err := m.plan(t, epoch, &c.terms, upstream{files: c.next, digests: true}).Shrinks(&c.terms); (err != nil) != c.refused {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func TestANewManifestNeverHasTheOldOnesTime(t *testing.T) {
	m, survey := newModel(), &replica.Survey{}
	m.files["feed.json"] = content{"old", epoch}
	survey.Add(replica.File{Name: "feed.json", Size: -1, Role: replica.Manifest})
	plan, _ := replica.Draw(epoch, &replica.Terms{}, survey, m)
	later := epoch.Add(time.Hour)
	if !plan.TimeFor("feed.json", epoch).After(epoch) || !plan.TimeFor("feed.json", later).Equal(later) {
		t.Error("it has")
	}
}

func TestPatternsMatchAtAnyDepthUnlessTheyHaveASlash(t *testing.T) {
	names := []replica.Name{"a.iso", "old/b.iso", "pub/old/c.txt", "pub/d.txt"}
	for pattern, want := range map[string][]replica.Name{
		"*.iso": names[:2], "old": names[1:3], "old/": names[1:3], "/old": names[1:2], "pub/*.txt": names[3:], "./pub/**/*.txt": names[2:],
	} {
		if got := slices.DeleteFunc(slices.Clone(names), func(n replica.Name) bool { return !(replica.Patterns{pattern}).Match(n) }); !slices.Equal(got, want) {
			t.Errorf("%s matches %v", pattern, got)
		}
	}
}

func TestNamesThatAreNotSafeAreRefused(t *testing.T) {
	for _, text := range []string{"", ".", "/etc/passwd", "../x", "a/../../x", `..\x`, "a\nb", ".aptriever/x", "a/.APTRIEVER", strings.Repeat("x", 256)} {
		if name, err := replica.ParseName(text); err == nil {
			t.Errorf("%q gives %q", text, name)
		}
	}
	if name, err := replica.ParseName("./a//b..c/"); name != "a/b..c" || err != nil {
		t.Errorf("got %q, %v", name, err)
	}
}
