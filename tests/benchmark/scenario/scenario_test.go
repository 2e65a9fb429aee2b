package scenario

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestBuiltInScenariosLoad(t *testing.T) {
	if len(Names()) == 0 {
		t.Fatal("no scenarios are embedded")
	}
	for _, name := range Names() {
		if s, err := Load(name); err != nil || s.Name != name || s.About == "" {
			t.Errorf("Load(%q) = %+v, %v", name, s, err)
		}
	}
}

func TestUnknownNameListsTheKnownOnes(t *testing.T) {
	if _, err := Load("fiber"); err == nil || !strings.Contains(err.Error(), "fibre") {
		t.Errorf("got %v", err)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"lnk": {}}`:                                                             `unknown field "lnk"`,
		`{"link": {"mbit": 1}}`:                                                   "1 to 700 mirrors",
		`{"mirrors": [{"mbit": 1}]}`:                                              "link: mbit",
		`{"mirrors": [{"mbit": 1}], "best": 1}`:                                   "best is 1",
		`{"mirrors": [{"mbit": 1, "fault": "sulks"}]}`:                            `no fault "sulks"`,
		`{"mirrors": [{"mbit": 1, "after_mb": 5}]}`:                               "then_mbit",
		`{"mirrors": [{"mbit": 1}], "link": {"mbit": 1, "jitter": -1}}`:           "jitter",
		`{"world": {"mirrors": 50, "site": "XX"}}`:                                `no country "XX"`,
		`{"mirrors": [{"mbit": 1}], "link": {"mbit": 1, "changes": [{"at": 5}]}}`: "changes[0]: mbit",
	} {
		file := filepath.Join(t.TempDir(), "bad.json")
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestGoodputCountsHonestMirrorsUpToTheLink(t *testing.T) {
	s := Scenario{Mirrors: []Mirror{{Mbit: 8}, {Mbit: 4, Fault: NoRanges}, {Mbit: 500, Fault: Corrupt}}}
	for link, want := range map[float64]float64{100: 1448e3, 6: 724e3} {
		s.Link.Mbit = link
		if got := s.Goodput(); math.Abs(got-want) > 1 {
			t.Errorf("on %v Mbit: got %v, want %v", link, got, want)
		}
	}
}

func TestDropoutsRecur(t *testing.T) {
	link := Link{OutageEvery: 40, OutageFor: 15}
	for second, want := range map[int]bool{0: false, 39: false, 41: true, 54: true, 56: false, 96: true} {
		if got := link.Down(time.Duration(second) * time.Second); got != want {
			t.Errorf("at %d s: down is %t", second, got)
		}
	}
}

func TestLinkFollowsItsChangesAndCuts(t *testing.T) {
	link := Link{
		Mbit:    100,
		Changes: []Change{{At: 5, Mbit: 2}, {At: 20, Mbit: 50}},
		Cuts:    []Outage{{At: 10, For: 5}},
	}
	for second, want := range map[int]float64{0: 100, 5: 2, 12: 2, 19: 2, 20: 50, 900: 50} {
		elapsed := time.Duration(second) * time.Second
		if got := link.At(elapsed).Mbit; got != want || link.Down(elapsed) != (second == 12) {
			t.Errorf("at %d s: %v Mbit, down is %t", second, got, link.Down(elapsed))
		}
	}
}

func TestWorkEncodingStillNamesSavedJobs(t *testing.T) {
	const want = `{"Installed":null,"Outdated":0,"Install":["npm"],"Recommends":false,"Lean":false}`
	if got, err := json.Marshal(Work{Install: []string{"npm"}}); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
