package replica_test

import (
	"fmt"
	"strings"
	"testing"

	"aptriever/domain/digest"
	"aptriever/domain/replica"
)

func describeList(text string) string {
	downloads, err := replica.ParseDownloads(text)
	if err == nil {
		downloads, err = replica.Join(downloads)
	}
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, d := range downloads {
		all = append(all, fmt.Sprintf("%s %d %d %.9s", d.Name, len(d.URLs), d.Size, d.Digest))
	}
	return strings.Join(all, "|")
}

func TestAListOfDownloadsIsReadAsPeopleSaveIt(t *testing.T) {
	sum := digest.SHA256.Of(nil).Hex()
	for text, want := range map[string]string{
		"# all\r\n\r\n  HTTP://a.example/x%20y \r\nhttp://a.example/z?k=1 # last":                   "x y 1 -1 |z 1 -1 ",
		strings.ToUpper(sum) + "\thttp://a.example/x http://b.example/y":                            "x 2 -1 SHA256-e3",
		"http://a.example/x sha256:" + sum + "\nhttp://b.example/x " + sum + "\nhttp://a.example/x": "x 2 -1 SHA256-e3",
		"'http://a.example/p_1_all.deb' p_1%3a1_all.deb 7 SHA256:" + sum:                            "p_1%3a1_all.deb 1 7 SHA256-e3",
		"'http://a.example/p.deb' p.deb 7 MD5Sum:00":                                                "p.deb 1 7 ",
		"\nftp://me:secret@a.example/x":                                                             `line 2: "ftp://***@a.example/x" is not`,
		"http://a.example/x/":                                                                       "names a folder",
		"http://a.example/1/x\nhttp://b.example/2/x":                                                "two URLs would",
		"me:secret@a.example/x":                                                                     `"***@a.example/x" is not`,
	} {
		if got := describeList(text); !strings.Contains(got, want) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
