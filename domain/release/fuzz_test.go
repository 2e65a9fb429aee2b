package release_test

import (
	"errors"
	"testing"

	"aptriever/domain/release"
)

func FuzzAHeadListsNothingButWhatItsFileDoes(f *testing.F) {
	f.Add(text, uint16(len(text)-100))
	f.Add(signed, uint16(len(signed)-50))
	f.Fuzz(func(t *testing.T, file string, length uint16) {
		whole, err := release.Parse([]byte(file))
		if err != nil {
			return
		}
		head, err := release.ParseHead([]byte(file[:min(len(file), int(length))]))
		if errors.Is(err, release.ErrNotRelease) {
			return // it ends before the first field
		} else if err != nil {
			t.Fatal(err)
		}
		for name, listed := range head.Files() {
			if again, _ := whole.Find(listed.ByHashName()); whole.Files()[name] == nil || again == nil {
				t.Errorf("only the head lists %+v", listed)
			}
		}
	})
}
