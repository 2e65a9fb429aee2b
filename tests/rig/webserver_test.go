package rig

import (
	"bytes"
	"net/http"
	"testing"
)

func TestEveryWebServerListsAndServesAFolder(t *testing.T) {
	for name, start := range map[string]func(testing.TB, string) string{
		"nginx":  func(t testing.TB, dir string) string { return Nginx(t, dir) },
		"Apache": func(t testing.TB, dir string) string { return Apache(t, dir) },
		"Python": Python,
		"Go":     func(t testing.TB, dir string) string { return NewFileServer(t, dir).URL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := PublicDir(t)
			Publish(dir, map[string]string{"folder/file": "text"})
			url := start(t, dir)
			Get(t, url+"/folder/file").Expect(http.StatusOK, []byte("text"))
			if page := Get(t, url+"/folder/").Body; !bytes.Contains(page, []byte(`href="file"`)) {
				t.Errorf("the listing lacks the file:\n%s", page)
			}
		})
	}
}
