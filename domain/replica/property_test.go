package replica_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
)

var (
	anyName = rapid.SampledFrom([]replica.Name{"a", "a.b", "b/c", "b/d", "b/e/f", "x/y", "z"})
	anyText = rapid.SampledFrom([]string{"", "1", "2", "33", "444"})
)

// A story is a replica whose upstream and whose user both change files.
type story struct {
	*model
	upstream
	now   time.Time
	users map[replica.Name]bool // files that the user wrote, where aptriever had none
}

func (s *story) write(t *rapid.T, files map[replica.Name]content) replica.Name {
	name := anyName.Draw(t, "name")
	s.now = s.now.Add(time.Hour)
	files[name] = content{anyText.Draw(t, "text"), s.now}
	return name
}

func (s *story) sync(t *rapid.T) {
	terms := &replica.Terms{
		Obsolete:      rapid.SampledFrom([]replica.Disposal{replica.Keep, replica.Preview, replica.Delete}).Draw(t, "obsolete"),
		Exclude:       rapid.SliceOfN(rapid.SampledFrom([]string{"b", "*.b"}), 0, 1).Draw(t, "exclude"),
		Grace:         rapid.SampledFrom([]time.Duration{0, 2 * time.Hour}).Draw(t, "grace"),
		VerifyContent: rapid.Bool().Draw(t, "verify"),
	}
	s.incomplete = rapid.IntRange(0, 4).Draw(t, "incomplete") == 0
	before, killed := s.clone(), s.clone()
	plan := s.model.sync(t, s.now, terms, s.upstream)
	s.losesNothing(t, before, terms)
	for name, c := range s.upstream.files {
		if terms.Selects(name) && s.model.files[name].text != c.text && !slices.Contains(refusedIn(&plan.Fetch), string(name)) {
			t.Fatalf("%s is neither current nor refused", name)
		}
	}
	if again := changesOf(s.plan(t, s.now, terms, s.upstream), terms, s.upstream); len(again) > 0 {
		t.Fatalf("a second run changes %+v", again)
	}
	changes := changesOf(plan, terms, s.upstream)
	for _, c := range changes[:rapid.IntRange(0, len(changes)).Draw(t, "killed after")] {
		killed.apply(c, s.upstream)
	}
	if killed.sync(t, s.now, terms, s.upstream); !maps.Equal(killed.files, s.model.files) {
		t.Fatalf("after a kill the tree is %v, not %v", killed.files, s.model.files)
	}
}

func (s *story) losesNothing(t *rapid.T, before *model, terms *replica.Terms) {
	for name, old := range before.files {
		now, stays := s.model.files[name]
		_, listed := s.upstream.files[name]
		switch r := before.receipts[name]; {
		case (s.users[name] || !terms.Selects(name)) && now != old:
			t.Fatalf("%s was not aptriever's to change", name)
		case stays:
		case listed, s.incomplete, !terms.Obsolete.Removes(), r.Digest != old.receipt(name).Digest:
			t.Fatalf("%s was removed", name)
		case terms.Grace > 0 && (r.Obsolete.IsZero() || s.now.Sub(r.Obsolete) < terms.Grace):
			t.Fatalf("%s had no grace", name)
		}
	}
}

func TestATreeFollowsUpstreamAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &story{newModel(), upstream{files: map[replica.Name]content{}, digests: rapid.Bool().Draw(t, "digests")}, epoch, map[replica.Name]bool{}}
		t.Repeat(map[string]func(*rapid.T){
			"upstream writes": func(t *rapid.T) { s.write(t, s.upstream.files) },
			"upstream drops":  func(t *rapid.T) { delete(s.upstream.files, anyName.Draw(t, "name")) },
			"user writes": func(t *rapid.T) {
				name := s.write(t, s.model.files)
				s.users[name] = s.receipts[name].Standing != replica.Written
			},
			"user deletes": func(t *rapid.T) {
				name := anyName.Draw(t, "name")
				delete(s.model.files, name)
				delete(s.users, name)
			},
			"sync": s.sync,
		})
	})
}

func TestNoTwoPlannedNamesCollide(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", "A", "a.b", "\u00e9", "e\u0301", "\u00c9"})
	rapid.Check(t, func(t *rapid.T) {
		m, u := newModel(), upstream{files: map[replica.Name]content{}, digests: true}
		m.folds = rapid.Bool().Draw(t, "folds")
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(part, 1, 3), 1, 8).Draw(t, "names") {
			u.files[replica.Name(strings.Join(parts, "/"))] = content{}
		}
		plan, taken := m.plan(t, epoch, &replica.Terms{}, u), map[string]string{}
		for f := range plan.Fetch.All {
			for name, kind := f.Name, "file "; name != ""; name, kind = name.Dir(), "folder " {
				key := norm.NFC.String(string(name))
				if m.folds {
					key = strings.ToLower(key)
				}
				if other, ok := taken[key]; ok && other != kind+string(name) {
					t.Fatalf("%+q and %+q are both planned", other, kind+string(name))
				}
				taken[key] = kind + string(name)
			}
		}
		if plan.Fetch.Len()+len(plan.Fetch.Refusals) != len(u.files) || len(u.files) == 1 && plan.Fetch.Len() != 1 {
			t.Fatalf("planned %+q, refused %+q", namesOf(&plan.Fetch), refusedIn(&plan.Fetch))
		}
	})
}

func TestAListGivesBackWhatItTook(t *testing.T) {
	second := rapid.Map(rapid.Int64Range(-1e10, 1e10), func(s int64) time.Time { return time.Unix(s, 0).UTC() })
	file := rapid.Custom(func(t *rapid.T) (f replica.File) {
		f.Name, f.ETag = replica.Name(rapid.StringN(1, -1, 3000).Draw(t, "name")), rapid.StringN(0, -1, 100).Draw(t, "etag")
		f.Size, f.ListedBy = rapid.Int64Min(-1).Draw(t, "size"), replica.Manifests(rapid.Uint64().Draw(t, "manifests"))
		f.Modified, f.Obsolete = second.Draw(t, "modified"), rapid.OneOf(second, rapid.Just(time.Time{})).Draw(t, "obsolete")
		f.Digest = rapid.SampledFrom([]digest.Digest{{}, digest.SHA256.Of(nil), digest.SHA512.Of(nil)}).Draw(t, "digest")
		return f
	})
	rapid.Check(t, func(t *rapid.T) {
		var list replica.List
		files := slices.Repeat(rapid.SliceOf(file).Draw(t, "files"), 40)
		for _, f := range files {
			list.Add(f)
		}
		if !slices.Equal(slices.Collect(list.All), files) {
			t.Fatal("it does not")
		}
	})
}
