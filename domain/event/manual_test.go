package event

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// The test reads the source, not a list of types, so that a new kind of row cannot be forgotten.
func TestManualNamesEveryField(t *testing.T) {
	_, manual, _ := bytes.Cut(read(t, "../../docs/monitoring.md"), []byte("\n## Events\n"))
	named := regexp.MustCompile(`(?:json:| (?:Kind|Outcome|Cache) += )"(\w+)`)
	sources, _ := filepath.Glob("*.go") // the pattern is valid
	for _, source := range append(sources, "../span/span.go") {
		for _, match := range named.FindAllSubmatch(read(t, source), -1) {
			if name := "`" + string(match[1]) + "`"; !bytes.Contains(manual, []byte(name)) {
				t.Errorf("docs/monitoring.md does not name %s, which is in %s", name, source)
			}
		}
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
