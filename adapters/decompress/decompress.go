// Package decompress reads the formats in which archives publish their indexes, in bounded memory.
package decompress

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/ulikunitz/xz/lzma"
)

const (
	// maxDictionary is what xz -9 uses. A file's header could otherwise ask for gigabytes.
	maxDictionary = 64 << 20
	// maxWindow is what the zstd command reads without being told to allow more.
	maxWindow = 128 << 20
	// bufferSize spares the decoders that read byte by byte a system call for each.
	bufferSize = 64 << 10
)

// Open is a ports.Decompress. Closing its result does not close r.
func Open(ending string, r io.Reader) (io.ReadCloser, error) {
	if ending == "" {
		return io.NopCloser(r), nil
	}
	plain, err := decoder(ending, bufio.NewReaderSize(r, bufferSize))
	if err != nil {
		return nil, fmt.Errorf("reading a %s file: %w", ending, nameLimit(err))
	}
	return explained{plain}, nil
}

// explained is there because any block of a file may ask for more memory.
type explained struct{ io.ReadCloser }

func (r explained) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	return n, nameLimit(err)
}

func nameLimit(err error) error {
	switch _, lzmaAsks := errors.AsType[*lzma.ErrDictSize](err); {
	case lzmaAsks, errors.Is(err, xz.ErrMemlimit):
		return fmt.Errorf("its dictionary is larger than the limit of %d MiB", maxDictionary>>20)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("its window is larger than the limit of %d MiB", maxWindow>>20)
	}
	return err
}

func decoder(ending string, r io.Reader) (io.ReadCloser, error) {
	switch ending {
	case ".xz":
		return needsNoClose(xz.NewReader(r, maxDictionary))
	case ".lzma":
		return needsNoClose(lzma.ReaderConfig{DictCap: maxDictionary}.NewReader(r))
	case ".bz2":
		return io.NopCloser(bzip2.NewReader(r)), nil
	case ".gz":
		return gzip.NewReader(r)
	case ".zst":
		return zstdDecoder(r)
	}
	return nil, errors.ErrUnsupported
}

func needsNoClose(r io.Reader, err error) (io.ReadCloser, error) { return io.NopCloser(r), err }

func zstdDecoder(r io.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(r,
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return d.IOReadCloser(), nil
}
