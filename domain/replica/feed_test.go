package replica_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
)

// feedOfHours has snapshots that are named for their age in hours.
func feedOfHours(hours ...int) string {
	var entries []string
	for _, h := range hours {
		entries = append(entries, fmt.Sprintf(`{"path":"%d","size":0,"sha256":%q,"time":%q,"note":1.0}`,
			h, digest.SHA256.Of(nil).Hex(), epoch.Add(-time.Duration(h)*time.Hour).Format(time.RFC3339)))
	}
	return `{"title":"x","snapshots":[` + strings.Join(entries, ",") + `],"deltas":null}` + "\n"
}

func listFeed(t *testing.T, text string, expiry replica.Expiry) (m *replica.FeedManifest, kept []string, list replica.List) {
	t.Helper()
	terms := &replica.Terms{Feed: replica.FeedTerms{Manifest: "feed.json", Fields: replica.DefaultFields(), Snapshots: expiry}}
	m, err := replica.ParseFeed([]byte(text), terms.Feed.Fields)
	if err != nil {
		t.Fatal(err)
	}
	m.List(epoch, terms, &list)
	for f := range list.All {
		if f.Role == replica.Payload {
			kept = append(kept, string(f.Name))
		}
	}
	return m, kept, list
}

func TestTheMustRulesOverruleTheMaxRules(t *testing.T) {
	for expiry, want := range map[replica.Expiry]string{
		{}:                                       "1 2 3 4",
		{MaxCount: 2}:                            "1 2",
		{MaxInterval: 3 * time.Hour}:             "1 2 3",
		{MustCount: 1}:                           "1 2 3 4",
		{MaxCount: 3, MaxInterval: time.Hour}:    "1",
		{MaxInterval: time.Minute, MustCount: 2}: "1 2",
		{MaxCount: 1, MustInterval: 3 * time.Hour}: "1 2 3",
	} {
		if _, kept, _ := listFeed(t, feedOfHours(3, 1, 4, 2), expiry); strings.Join(kept, " ") != want {
			t.Errorf("%+v keeps %v", expiry, kept)
		}
	}
}

func TestAManifestLosesOnlyTheEntriesThatAreNotKept(t *testing.T) {
	spaced := strings.ReplaceAll(feedOfHours(3, 1, 2), ",", ",\r\n  ")
	m, _, _ := listFeed(t, spaced, replica.Expiry{})
	if got := m.With(func(replica.Name) bool { return true }); string(got) != spaced {
		t.Errorf("the whole one is %s", got)
	}
	if got := m.With(func(n replica.Name) bool { return n != "1" }); string(got) != feedOfHours(3, 2) {
		t.Errorf("the trimmed one is %s", got)
	}
}

func TestAManifestIsReadAsPeopleSaveIt(t *testing.T) {
	clean := feedOfHours(1, 2)
	for _, text := range []string{
		"\ufeff" + clean, strings.NewReplacer("NULL", "null").Replace(strings.ToUpper(clean)),
		strings.ReplaceAll(clean, `"size":0`, `"size":"0"`), strings.ReplaceAll(clean, `"path":"`, `"path":"./`),
		strings.NewReplacer("28T", "28 ", `Z"`, `"`).Replace(clean), "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
	} {
		if _, kept, list := listFeed(t, text, replica.Expiry{MaxCount: 1}); !slices.Equal(kept, []string{"1"}) || list.Refusals != nil {
			t.Errorf("%q keeps %v, and refuses %v", text, kept, list.Refusals)
		}
	}
}

func TestWhatIsNoManifestIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"": "not JSON", "<html>": "web page", "[]": "not a JSON object", `{"error":1}`: "neither", `{"deltas":{}}`: "not a list", `{"deltas":[`: "not JSON",
		strings.Replace(feedOfHours(1), "snapshots", "dumps", 1): `under "dumps"`,
	} {
		if _, err := replica.ParseFeed([]byte(text), replica.DefaultFields()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestABadEntryHoldsTheManifestBack(t *testing.T) {
	for from, to := range map[string]string{`"1"`: `"../1"`, `"path":"1"`: `"path":"http://a.example/1"`, `"size":0`: `"size":-1`, `"e3`: `"`, "2026": "once"} {
		if _, _, list := listFeed(t, strings.Replace(feedOfHours(1), from, to, 1), replica.Expiry{MaxCount: 5}); len(list.Refusals) != 1 || list.Refusals[0].ListedBy == 0 {
			t.Errorf("%s gives %v", to, list.Refusals)
		}
	}
}

func TestAFeedMayRetractButNotGoBack(t *testing.T) {
	last, _, _ := listFeed(t, feedOfHours(2, 3), replica.Expiry{})
	for _, c := range []struct {
		hours               []int
		sameMirror, follows bool
	}{{[]int{1, 2}, false, true}, {[]int{3}, true, true}, {[]int{3}, false, false}, {[]int{3, 4}, true, false}} {
		next, _, _ := listFeed(t, feedOfHours(c.hours...), replica.Expiry{})
		if err := next.Follows(epoch, &replica.Terms{}, last, c.sameMirror); (err == nil) != c.follows {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
