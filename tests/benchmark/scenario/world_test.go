package scenario

import (
	"reflect"
	"testing"
)

func loadWorld(t *testing.T) *Scenario {
	t.Helper()
	s, err := Load("world")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestWorldIsAsItsFileSays(t *testing.T) {
	s := loadWorld(t)
	var listed, faulty, twins int
	for _, m := range s.Mirrors {
		if m.Mbit > maxPathMbit || m.RTT > 450 {
			t.Errorf("%s has %v Mbit at %v ms", m.Host, m.Mbit, m.RTT)
		}
		listed, faulty, twins = listed+count(m.Listed), faulty+count(m.Fault != Healthy), twins+count(m.Twin != "")
	}
	if listed != 600 || faulty != 60 || twins == 0 {
		t.Errorf("%d listed, %d faulty, %d twins", listed, faulty, twins)
	}
	if !reflect.DeepEqual(s, loadWorld(t)) {
		t.Error("the same seed gave another world")
	}
}

func TestMovingChangesOnlyThePaths(t *testing.T) {
	here := loadWorld(t)
	w := *here.World
	w.Site = w.Elsewhere
	there := here.In(w)
	for _, s := range []*Scenario{here, there} {
		if best := s.Mirrors[s.Best]; best.Country.Continent != s.World.Country().Continent {
			t.Errorf("the best mirror for %s is %s", s.World.Site, best.Host)
		}
	}
	for i, m := range there.Mirrors {
		m.RTT, m.Mbit = here.Mirrors[i].RTT, here.Mirrors[i].Mbit
		if !reflect.DeepEqual(m, here.Mirrors[i]) {
			t.Fatalf("%+v became %+v", here.Mirrors[i], m)
		}
	}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
