package aptconf

import (
	"strings"
	"testing"
)

func FuzzAValueSurvivesAptsOutput(f *testing.F) {
	f.Add("http://me:a=b@parent.example/")
	f.Add("'/etc/it's here'")
	f.Fuzz(func(t *testing.T, value string) {
		if strings.Contains(value, "\n") {
			return // apt's files cannot spell one
		}
		quoted := "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		got := assignments("Acquire::HTTP::Proxy=" + value + "\netc=" + quoted + "\n")
		if len(got) != 2 || got[httpProxy] != value || unquote(got["etc"]) != value {
			t.Errorf("got %q", got)
		}
	})
}
