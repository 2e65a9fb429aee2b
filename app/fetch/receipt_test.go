package fetch

import (
	"encoding/json"
	"testing"
)

// Receipts outlast the program that wrote them.
func TestAReceiptOfVersion1IsRead(t *testing.T) {
	const sum = "SHA256-5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03"
	var r receipt
	err := json.Unmarshal([]byte(`{"size":6,"modified":"2027-01-07T00:00:00Z","etag":"e","type":"text/plain","space":"ab",`+
		`"digest":"`+sum+`","mirror":"http://a.example","validator":{"etag":"e","modified":"m"}}`), &r)
	if err != nil || r.Size != 6 || r.Modified.Day() != 7 || r.ETag+r.Type+r.Space != "etext/plainab" ||
		r.Digest.String() != sum || r.Mirror != "http://a.example" || r.Validator.Modified != "m" {
		t.Errorf("got %+v, %v", r, err)
	}
}
