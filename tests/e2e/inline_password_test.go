package e2e_test

import (
	"strings"
	"testing"

	"aptriever/tests/rig"
)

// apt leaves a source's password in the URL that it sends to a proxy.
func TestASourceWithAPasswordInItWorksThroughTheProxy(t *testing.T) {
	t.Parallel()
	s := start(t, plan{way: byProxy, mirrors: private})
	rig.NewApt(t, s.repo.Sources(withPassword(s.root()))).Proxy(s.daemon.URL).Sync(s.repo.Current())
	expectFailure(t, s.apt().Start("update").Wait())
	if strings.Contains(s.daemon.Log(), password) {
		t.Error("the password is in the log")
	}
}
