package digest_test

import (
	"encoding/json"
	"strings"
	"testing"

	"aptriever/domain/digest"
)

const ofNothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

func TestParse(t *testing.T) {
	for text, valid := range map[string]bool{
		"SHA256-" + ofNothing:                  true,
		"sha256-" + strings.ToUpper(ofNothing): true,
		"SHA256-" + ofNothing[2:]:              false,
		"SHA256-" + ofNothing + "00":           false,
		"SHA256-zz" + ofNothing[2:]:            false,
		"SHA512-" + ofNothing:                  false,
		"MD5Sum-" + ofNothing[:32]:             false,
		ofNothing:                              false,
		"":                                     false,
	} {
		if d, err := digest.Parse(text); (err == nil) != valid || valid != (d == digest.SHA256.Of(nil)) {
			t.Errorf("%q gives %v, %v", text, d, err)
		}
	}
}

// All that is no Alpine package has the same sum, so that hash must not vouch for a file of Debian's.
func TestNoReleaseCanNameAlpinesHash(t *testing.T) {
	if _, ok := digest.AlgorithmNamed(digest.APK.String()); ok {
		t.Error("it can")
	}
}

func TestADigestSurvivesJSON(t *testing.T) {
	for _, d := range []digest.Digest{{}, digest.SHA256.Of([]byte("a")), digest.SHA512.Of([]byte("a")), digest.APK.Of(nil)} {
		text, _ := json.Marshal(d)
		back := digest.SHA256.Of(nil)
		if err := json.Unmarshal(text, &back); err != nil || back != d {
			t.Errorf("%s comes back as %v, %v", text, back, err)
		}
	}
}

func TestOtherBytesHaveOtherValidators(t *testing.T) {
	a, b := digest.SHA256.Of([]byte("a")), digest.SHA256.Of([]byte("b"))
	if a.ETag() == b.ETag() || a.Time().Equal(b.Time()) {
		t.Errorf("both have %s or %s", a.ETag(), a.Time())
	}
}

func TestTimesLieInThePast(t *testing.T) {
	for digit, year := range map[string]int{"0": 2001, "f": 2018} {
		if d, _ := digest.SHA256.Parse(strings.Repeat(digit, 64)); d.Time().Year() != year {
			t.Errorf("%s has the time %s, want one in %d", d, d.Time(), year)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("SHA256-" + ofNothing)
	f.Add(digest.SHA512.Of(nil).String())
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := digest.Parse(text); err == nil && !strings.EqualFold(d.String(), text) {
			t.Errorf("%q is read as %s", text, d)
		}
	})
}
