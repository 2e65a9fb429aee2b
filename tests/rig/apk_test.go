package rig_test

import (
	"slices"
	"strings"
	"testing"

	"aptriever/tests/rig"
)

var (
	musl = rig.Apk{Name: "musl", Size: 1000, Provides: []string{"so:libc.musl-x86_64.so.1=1"}}
	zlib = rig.Apk{Name: "zlib", Size: 1000, Depends: []string{"so:libc.musl-x86_64.so.1"}}
	curl = rig.Apk{Name: "curl", Size: 1000, Depends: []string{"zlib>=1.0", "!wget", "musl"}}
)

func TestTheApkClientTakesDependenciesFirst(t *testing.T) {
	t.Parallel()
	repo := rig.NewApkRepo(musl, zlib, curl, rig.Apk{Name: "wget"})
	for connections, behaviour := range map[int]rig.Behaviour{1: rig.KeepAlive, 4: rig.Honest} {
		client := rig.NewApkClient(rig.NewMirror(t, repo, behaviour).URL(), repo.Key)
		err := client.Add("curl")
		if err != nil || !slices.Equal(client.Fetched, []string{"musl", "zlib", "curl"}) || client.Connections != connections {
			t.Errorf("got %v on %d connections, want %d: %v", client.Fetched, client.Connections, connections, err)
		}
	}
}

func TestTheApkClientNoticesEveryLie(t *testing.T) {
	t.Parallel()
	repo, rebuilt := rig.NewApkRepo(musl), musl
	rebuilt.Seed++
	signature, control, _ := musl.Members()
	_, _, otherData := rebuilt.Members()
	for complaint, g := range map[string]*rig.Generation{
		"signature": repo.Current().With(rig.ApkIndex, rig.NewApkRepo(musl).Current().File(rig.ApkIndex)),
		"control":   repo.Current().With(musl.Path(), rebuilt.Bytes()),
		"data":      repo.Current().With(musl.Path(), slices.Concat(signature, control, otherData)),
	} {
		mirror := rig.NewMirror(t, repo)
		mirror.Freeze(g)
		if err := rig.NewApkClient(mirror.URL(), repo.Key).Add("musl"); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want a complaint about the %s", err, complaint)
		}
	}
}
