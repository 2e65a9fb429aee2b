package decompress

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
	"go.uber.org/goleak"

	"aptriever/ports"
)

var _ ports.Decompress = Open

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	index = "Package: hello\n"
	// bzipped is index, as Go has no writer for the format.
	bzipped = "QlpoOTFBWSZTWX8cv+8AAAHbAAAQQAAAEEAAKsygACIAGQQNA0OjIo4C4O8ni7kinChIP45f94A="
)

func compressed[W io.WriteCloser](t testing.TB, writer func(io.Writer) (W, error)) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := writer(&file)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(w, index); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return file.Bytes()
}

func samples(t testing.TB) map[string][]byte {
	bz2, _ := base64.StdEncoding.DecodeString(bzipped)
	return map[string][]byte{
		".bz2":  bz2,
		".xz":   compressed(t, xz.NewWriter),
		".lzma": compressed(t, lzma.NewWriter),
		".gz":   compressed(t, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriter(w), nil }),
		".zst":  compressed(t, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }),
	}
}

func read(ending string, file []byte) (string, error) {
	r, err := Open(ending, bytes.NewReader(file))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), errors.Join(err, r.Close())
}

func TestEveryFormat(t *testing.T) {
	files := samples(t)
	files[""] = []byte(index)
	for ending, file := range files {
		if got, err := read(ending, file); err != nil || got != index {
			t.Errorf("%q: got %q, %v", ending, got, err)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	for ending, file := range samples(t) {
		for _, damaged := range [][]byte{file[:len(file)*2/3], []byte("<html>Please log in to the network</html>")} {
			if got, err := read(ending, damaged); err == nil {
				t.Errorf("%s: read %q from %q", ending, got, damaged)
			}
		}
	}
}

func TestHugeDictionaryIsRefused(t *testing.T) {
	file := samples(t)[".lzma"]
	binary.LittleEndian.PutUint32(file[1:], 1<<30)
	if _, err := read(".lzma", file); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestUnknownEnding(t *testing.T) {
	if _, err := read(".rar", nil); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
