package fetch

import (
	"errors"
	"hash"
	"io"
	"net/http"

	"aptriever/domain/pool"
	"aptriever/domain/span"
	"aptriever/ports"
)

// A stream takes in a file from its start to its end. After a cut it goes on, if the same mirror vouches that it is the same file.
type stream struct {
	Version
	hash hash.Hash
	at   int64
}

// A Version is a file as one mirror has it.
type Version struct {
	Meta
	Mirror    string         `json:"mirror"`
	Validator pool.Validator `json:"validator"`
}

// VersionOf describes the file in an answer.
func VersionOf(r *ports.Response, from *pool.Mirror) Version {
	return Version{Meta: metaOf(r), Mirror: from.Shown(), Validator: ValidatorOf(r)}
}

// askRest makes an errand ask only for what is missing, if that is safe.
func (s *stream) askRest(errand *Errand) {
	if strong := s.Validator.Strong(); s.Mirror == errand.Endpoint.Mirror.Shown() && strong != "" && 0 < s.at && s.at < s.Size {
		errand.Range, errand.Header = span.Span{From: s.at, To: s.Size}, http.Header{"If-Range": {strong}}
	}
}

// judgeRest judges an answer that is not the whole file.
func (s *stream) judgeRest(errand *Errand, r *ports.Response) pool.Failure {
	if errand.Range.Empty() || r.Total != s.Size || r.Length != errand.Range.Len() {
		return pool.Failf(pool.Broken, "answered %d to a request that did not allow it", r.Status)
	}
	if v := ValidatorOf(r); v.ETag != s.Validator.ETag || v.Modified != "" && v.Modified != s.Validator.Modified {
		s.Validator = pool.Validator{} // the next request is for all of it
		return pool.Failf(pool.Broken, "sent the rest of another version of the file")
	}
	return pool.Failure{}
}

func (s *stream) restart(v Version) {
	s.Version, s.at = v, 0
	s.hash.Reset()
}

func (s *stream) drain(body io.Reader, write func(p []byte, at int64) error) error {
	buffer := borrowBuffer()
	defer buffers.Put(buffer)
	for {
		n, err := body.Read(buffer[:])
		if err := write(buffer[:n], s.at); err != nil {
			return DiskFailure(err)
		}
		s.hash.Write(buffer[:n])
		if s.at += int64(n); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
