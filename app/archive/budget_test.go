package archive_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aptriever/tests/rig"
)

func TestOnDemandReleasesShareABudgetThatIdleOriginsGiveBack(t *testing.T) {
	const fitting = 6
	l, large := newLab(t, rig.Layout{}), []byte("Suite: "+strings.Repeat("x", 9_900_000))
	suite := func(i int) string { return fmt.Sprintf("dists/%d/InRelease", i) }
	for i := range fitting + 1 {
		l.mirror.Put(rig.Root+"/"+suite(i), large)
		if _, failure := l.get("one", suite(i)); strings.Contains(failure.Detail, "limit of 64 MB") != (i == fitting) {
			t.Fatalf("release %d gives %q", i, failure.Detail)
		}
	}
	if _, failure := l.get("another", suite(0)); !failure.Failed() {
		t.Error("another origin has a budget of its own")
	}
	l.ahead.Add(int64(time.Hour))
	if _, failure := l.get("another", suite(0)); failure.Failed() {
		t.Error(failure)
	}
}
