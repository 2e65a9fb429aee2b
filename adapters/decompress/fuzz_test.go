package decompress

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"
)

func FuzzAFileUnpacksAlikeHoweverItArrives(f *testing.F) {
	for ending, file := range samples(f) {
		f.Add(ending, file)
	}
	f.Fuzz(func(t *testing.T, ending string, file []byte) {
		whole, wholeErr := start(ending, bytes.NewReader(file))
		pieces, piecesErr := start(ending, iotest.OneByteReader(bytes.NewReader(file)))
		if (wholeErr == nil) != (piecesErr == nil) || wholeErr == nil && !bytes.Equal(whole, pieces) {
			t.Errorf("it gives %.80q, %v whole, and %.80q, %v in pieces", whole, wholeErr, pieces, piecesErr)
		}
	})
}

// start unpacks up to a mebibyte.
func start(ending string, file io.Reader) ([]byte, error) {
	plain, err := Open(ending, file)
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	return io.ReadAll(io.LimitReader(plain, 1<<20))
}
