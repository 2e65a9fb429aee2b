package main

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestOnlyAnExactCopyIsVerified(t *testing.T) {
	type files map[string]string
	folderOf := func(all files) string {
		dir := t.TempDir()
		for name, text := range all {
			if err := writeFile(filepath.Join(dir, name), text); err != nil {
				t.Fatal(err)
			}
		}
		return dir
	}
	original, err := sumsOf(folderOf(files{"a": "1", "d/b": "2"}))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		copied files
		want   string
	}{
		{files{"a": "1", "d/b": "2", "d/index.html": "", ".aptriever/lock": ""}, "<nil>"},
		{files{"a": "1", "d/b": "3"}, "d/b is missing or has wrong bytes"},
		{files{"d/b": "2"}, "a is missing or has wrong bytes"},
		{files{"a": "1", "d/b": "2", "d/c": ""}, "3 files in place of 2"},
	} {
		if got := fmt.Sprint(original.verify(folderOf(c.copied))); got != c.want {
			t.Errorf("%v: got %q, want %q", c.copied, got, c.want)
		}
	}
}
