package world_test

import (
	"syscall"
	"testing"
	"time"

	"aptriever/tests/benchmark/scenario"
	"aptriever/tests/rig"
	"aptriever/tests/world"
)

const (
	proxy     = "http://" + daemonAddress
	ec2Mirror = scenario.EC2Region + ".ec2.archive.ubuntu.com"

	// Silence can only be watched for a while. A slow machine makes that less strict, and fails nothing.
	watch = 2 * time.Second
)

func TestDebianAndUbuntuNeedNoConfiguration(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	s := newSite(t, 0.1, world.Options{})
	s.startDaemon()
	s.sync(proxy, debian, ubuntu, ubuntuARM)
	s.sync(proxy, ubuntuARM, ubuntu, debian) // now from grown pools
	if s.Loads()[ec2Mirror].Requests > 0 || s.Trapped() > 0 {
		t.Errorf("off EC2: %+v at its mirror, %d connections to private addresses", s.Loads()[ec2Mirror], s.Trapped())
	}
}

func TestDebianPoolGrowsFromItsList(t *testing.T) { testGrowth(t, debian) }
func TestUbuntuPoolGrowsFromItsList(t *testing.T) { testGrowth(t, ubuntu) }

func testGrowth(t *testing.T, m machine) {
	if !isolate(t, rig.Binary) {
		return
	}
	s := newSite(t, 0, world.Options{})
	s.startDaemon()
	s.sync(proxy, m)
	rig.Eventually(t, "most listed mirrors were asked", func() bool { return s.listedAsked() > s.scenario.World.Mirrors/2 })
}

func TestListThatNeverAnswersCostsNothing(t *testing.T) { testBadLists(t, scenario.Dead) }
func TestLoginPageForAListCostsNothing(t *testing.T)    { testBadLists(t, scenario.Portal) }

func testBadLists(t *testing.T, fault scenario.Fault) {
	if !isolate(t, rig.Binary) {
		return
	}
	s := newSite(t, 0, world.Options{ListFault: fault})
	s.startDaemon()
	s.sync(proxy, debian, ubuntu, debian, ubuntu)
	for _, list := range []string{world.Masterlist, world.Launchpad, world.NearbyList} {
		// A retry is due once a minute, and every request of these machines would be far more.
		if n := s.Loads()[list].Requests; n > 3 {
			t.Errorf("%s was asked %d times", list, n)
		}
	}
}

func TestNoListedMirrorLeadsToAPrivateAddress(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	s := newSite(t, mostlyFaulty, world.Options{})
	daemon := s.startDaemon()
	s.sync(proxy, debian, ubuntu)
	rig.Eventually(t, "the pools grew", func() bool { return s.listedAsked() > 0 })
	must(t, daemon.Signal(syscall.SIGUSR1))
	rig.Eventually(t, "every mirror that redirects was asked", func() bool {
		for _, m := range s.scenario.Mirrors {
			if m.Fault == scenario.Lure && s.Loads()[m.Host].Requests == 0 {
				return false
			}
		}
		return true
	})
	s.awaitQuiet(watch)
	if s.Trapped() > 0 {
		t.Errorf("%d connections to private addresses", s.Trapped())
	}
}

func TestSilentWithNoClientAtWork(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	s := newSite(t, 0, world.Options{})
	s.startDaemon()
	time.Sleep(watch)
	if traffic := s.Traffic(); traffic.Sent > 0 {
		t.Errorf("before the first client: %+v", traffic)
	}
	s.sync(proxy, debian, ubuntu)
	s.awaitQuiet(watch)
	s.Reset()
	time.Sleep(watch)
	if traffic := s.Traffic(); traffic.Asking > 0 {
		t.Errorf("after the last client: %+v, %v", traffic, s.Loads())
	}
}

func TestEC2MirrorJoinsOnEC2(t *testing.T) {
	if !isolate(t, rig.Binary) {
		return
	}
	s := newSite(t, 0, world.Options{EC2: true})
	s.startDaemon()
	s.sync(proxy, ubuntu)
	rig.Eventually(t, "the region's mirror was asked", func() bool { return s.Loads()[ec2Mirror].Requests > 0 })
}
