package s3bucket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"aptriever/domain/config"
	"aptriever/domain/digest"
	"aptriever/ports"
	"aptriever/tests/rig"
)

var _ ports.Bucket = (*Bucket)(nil)

func TestMain(m *testing.M) {
	// This machine's own account and role are none of the tests' business.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	for _, variable := range append(rig.BucketEnv, "AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull) {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value)
	}
	goleak.VerifyTestMain(m)
}

const smallestPart = 5 << 20 // that S3 takes

func TestAgainstARealServer(t *testing.T) {
	server := rig.StartBucket(t)
	server.Await(t)

	t.Run("files come back as they were last put", func(t *testing.T) {
		b := open(t, server.URL("files/of%20ours"))
		b.partSize = smallestPart
		for _, size := range []int{0, 1, smallestPart, smallestPart + 1, 2 * smallestPart} {
			data := noise(size)
			d := digest.SHA256.Of(data)
			if _, _, err := b.Get(t.Context(), d); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("before it was put: %v", err)
			}
			name := "files/of ours/v1/blobs/" + d.String()
			server.Write(name, []byte("rotten"))
			ok(t, b.Put(t.Context(), d, blob(t, data)))
			if !bytes.Equal(get(t, b, d), data) || !bytes.Equal(server.Objects(name)[name], data) {
				t.Errorf("%d bytes came back changed", size)
			}
		}
	})

	t.Run("a failed upload stores nothing", func(t *testing.T) {
		b := open(t, server.URL("short"))
		b.partSize = smallestPart
		for _, size := range []int{100, smallestPart + 100} {
			file := blob(t, noise(size))
			file.Size++
			if err := b.Put(t.Context(), some, file); err == nil || len(server.Objects("short/")) > 0 {
				t.Errorf("a file that ends early, after %d bytes: %v", size, err)
			}
		}
		left, err := b.client.ListMultipartUploads(t.Context(), b.name, "short/", "", "", "", 10)
		if err != nil || len(left.Uploads) > 0 {
			t.Errorf("unfinished uploads: %v, %v", left.Uploads, err)
		}
	})

	t.Run("marks carry any text", func(t *testing.T) {
		b := open(t, server.URL("marks"))
		want := []string{"", "../..//a b+c?d#e&<\x00\xff", "dists/stable/InRelease", strings.Repeat("%2f/", 50), strings.Repeat("%", 600)}
		for length := 185; length < 190; length++ { // around the first slash in a name
			want = append(want, strings.Repeat("/", length))
		}
		for _, text := range slices.Concat(want, want) {
			ok(t, b.Mark(t.Context(), "debian", text))
		}
		ok(t, b.Mark(t.Context(), "debian-security", "another topic's"))
		server.Write("marks/v1/marks/debian/README", []byte("not a mark"))
		if got := marks(t, b, "debian", 100); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("got %q\nwant %q", got, want)
		}
		for most := range len(want) + 1 {
			if got := marks(t, b, "debian", most); len(got) != most {
				t.Errorf("asked for %d, and got %d", most, len(got))
			}
		}
		if got := marks(t, b, "deb", 100); len(got) > 0 {
			t.Errorf("an unused topic has %q", got)
		}
	})

	t.Run("a wrong secret is no missing file", func(t *testing.T) {
		t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
		eachCallFails(t, open(t, server.URL("")), "signature")
	})

	t.Run("a missing bucket is no missing file", func(t *testing.T) {
		_, _, err := open(t, "s3://absent?endpoint="+server.Endpoint).Get(t.Context(), some)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("calls to a hung server end when cancelled", func(t *testing.T) {
		t.Cleanup(server.Hang(t))
		eachCallCanBeCancelled(t, open(t, server.URL("")))
	})

	server.Kill()
	eachCallFails(t, open(t, server.URL("")), "refused")
}

var some = digest.SHA256.Of([]byte("some"))

// calls has one of each kind of call.
func calls(t *testing.T, b *Bucket) map[string]func(context.Context) error {
	b.partSize = 4
	return map[string]func(context.Context) error{
		"Get":          func(ctx context.Context) error { _, _, err := b.Get(ctx, some); return err },
		"Put":          func(ctx context.Context) error { return b.Put(ctx, some, blob(t, noise(4))) },
		"Put in parts": func(ctx context.Context) error { return b.Put(ctx, some, blob(t, noise(5))) },
		"Mark":         func(ctx context.Context) error { return b.Mark(ctx, "topic", "text") },
		"Marks":        func(ctx context.Context) error { _, err := b.Marks(ctx, "topic", 1); return err },
	}
}

func eachCallFails(t *testing.T, b *Bucket, reason string) {
	t.Helper()
	for name, call := range calls(t, b) {
		if err := call(t.Context()); !strings.Contains(fmt.Sprint(err), reason) || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v, want %q", name, err, reason)
		}
	}
}

func eachCallCanBeCancelled(t *testing.T, b *Bucket) {
	t.Helper()
	for name, call := range calls(t, b) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if err := call(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", name, err)
		}
		cancel()
	}
}

func open(t *testing.T, address string) *Bucket {
	t.Helper()
	u, err := config.ParseBucket(address)
	ok(t, err)
	b, err := Open(u, "aptriever/1.0")
	ok(t, err)
	t.Cleanup(b.Close)
	return b
}

func get(t *testing.T, b *Bucket, d digest.Digest) []byte {
	t.Helper()
	body, size, err := b.Get(t.Context(), d)
	ok(t, err)
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil || size != int64(len(data)) {
		t.Fatalf("read %d bytes of %d: %v", len(data), size, err)
	}
	return data
}

func marks(t *testing.T, b *Bucket, topic string, most int) []string {
	t.Helper()
	texts, err := b.Marks(t.Context(), topic, most)
	ok(t, err)
	return slices.Sorted(slices.Values(texts))
}

// blob gives a file that must still be open at the end of the test.
func blob(t *testing.T, data []byte) ports.Blob {
	file, err := os.Open(rig.TempFile(t, "blob", data))
	ok(t, err)
	t.Cleanup(func() { ok(t, file.Close()) })
	return ports.Blob{File: file, Size: int64(len(data))}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
