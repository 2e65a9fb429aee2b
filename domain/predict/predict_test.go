package predict_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"aptriever/domain/digest"
	"aptriever/domain/predict"
	"aptriever/domain/route"
)

// shelf reads lines like "name rank needs...". Ranks are r, i and -.
func shelf(suffix string, size int64, lines ...string) (s predict.Shelf) {
	for _, line := range lines {
		fields := strings.Fields(line)
		s.Packages = append(s.Packages, predict.Package{
			Name: fields[0], File: route.Path(fields[0] + suffix), Size: size, Needs: strings.Join(fields[2:], " "),
			Rank: map[string]predict.Rank{"r": predict.Required, "i": predict.Important}[fields[1]],
		})
	}
	return s
}

// expect plays a transcript of lines like "asked: guessed guessed".
func expect(t *testing.T, s predict.Shelf, suffix string, transcript ...string) {
	t.Helper()
	oracle := predict.NewOracle(s)
	for _, line := range transcript {
		asked, _, _ := strings.Cut(line, ":")
		got := asked + ":"
		for _, file := range oracle.Next(route.Path(asked + suffix)) {
			got += " " + strings.TrimSuffix(string(file), suffix)
		}
		if got != line {
			t.Errorf("got %q, want %q", got, line)
		}
	}
}

const deb, apk = "_1_amd64.deb", "-1-r0.apk"

var debian = shelf(deb, 1000,
	"adduser i", "apt r adduser libc", "apt-utils i apt", "base r", "bash r libc", "cron i libc", "dash r", "libc -",
	"libgpm -", "nano i", "vim - libgpm", "zlib r")

func TestDebootstrapGetsItsVariantAndNoMore(t *testing.T) {
	expect(t, debian, deb, "adduser: apt base bash dash libc zlib", "apt:", "apt-utils: cron nano", "vim: libgpm")
	expect(t, debian, deb, "adduser: apt base bash dash libc zlib", "apt:", "base:", "nano:")
}

func TestOnePackageIsNoBootstrap(t *testing.T) {
	expect(t, debian, deb, "zlib:", "vim:", "unknown:")
}

func TestApkGetsWhatItsLikelyTargetsShare(t *testing.T) {
	alpine := []string{"musl -", "a - musl", "b - musl", "c -", "d -", "x - a b c", "y - a b d", "z - a"}
	expect(t, shelf(apk, 1000, alpine...), apk, "a: b", "b: c x d y", "c:", "x:")
}

func TestGuessesForApkStopWhileTheyGoUnused(t *testing.T) {
	expect(t, shelf(apk, 7<<20, "a -", "b -", "c -", "d -", "x - a b c d"), apk, "a: b c", "b: d x")
}

func TestNamesLoseTheirVersionsAndChoices(t *testing.T) {
	debian, alpine := predict.DebianNames("libc6 (>= 2), a | b, perl:any"), predict.AlpineNames("so:libc.so.1 a>=2 !b cmd:c=1")
	if debian != "libc6 perl" || alpine != "so:libc.so.1 a cmd:c" {
		t.Errorf("got %q and %q", debian, alpine)
	}
}

func TestHabitsHoldTheLastUpdateForAMonth(t *testing.T) {
	var h predict.Habits
	now, first, second := time.Unix(1e9, 0), predict.Suite{Path: "a"}, predict.Suite{Path: "b"}
	h.GoesOn(now, "client", first, second)
	if got := h.Begins(now, "client", first); !slices.Equal(got, []predict.Suite{second}) {
		t.Errorf("the siblings are %v", got)
	}
	h.GoesOn(now, "client", first, second)
	h.Expire(now.AddDate(0, 2, 0))
	if got := h.Begins(now, "client", first); got != nil {
		t.Errorf("two months later the siblings are %v", got)
	}
}

func TestANewReleaseGivesTheIndexesTakenFromTheOneBefore(t *testing.T) {
	var h predict.Habits
	elect := func(text string) []route.Path {
		taken, _ := h.Elected(time.Unix(1e9, 0), predict.Suite{}, digest.SHA256.Of([]byte(text)))
		return taken
	}
	elect("1")
	h.TookIndex(predict.Suite{}, "Packages.xz")
	if same, next, third := elect("1"), elect("2"), elect("3"); same != nil || !slices.Equal(next, []route.Path{"Packages.xz"}) || third != nil {
		t.Errorf("got %v, %v and %v", same, next, third)
	}
}
