package rig

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sys/unix"
)

const (
	bucketName   = "fleet"
	bucketKey    = "rig"
	bucketSecret = "rig-secret"
)

// BucketEnv is the environment that a [Bucket] lets in. With it, nobody looks for credentials elsewhere.
var BucketEnv = []string{"AWS_ACCESS_KEY_ID=" + bucketKey, "AWS_SECRET_ACCESS_KEY=" + bucketSecret, "AWS_EC2_METADATA_DISABLED=true"}

// A Bucket is on a real S3-compatible server, SeaweedFS. That idles for 15 s
// at its start, so tests share one, each under a prefix of its own.
type Bucket struct {
	Endpoint string
	process  *Process
	client   *minio.Client
}

// StartBucket starts the server, which is of use after [Bucket.Await].
func StartBucket(t testing.TB) *Bucket {
	t.Helper()
	Need(t, "weed")
	host := reservePort(t)
	b := &Bucket{Endpoint: "http://" + host.String(), process: startWeed(t, int(host.Port()))}
	b.client = must(minio.New(host.String(), &minio.Options{
		Creds: credentials.NewStaticV4(bucketKey, bucketSecret, ""), Region: "us-east-1", Transport: transport(), MaxRetries: 1,
	}))
	return b
}

// Await waits until the server stores objects. It takes one even while it warms up, so that takes two.
func (b *Bucket) Await(t testing.TB) {
	t.Helper()
	Eventually(t, "the bucket stores objects", func() bool {
		if !b.process.running() {
			t.Fatalf("weed ended:\n%s", b.process.Wait().Output)
		}
		_ = b.client.MakeBucket(t.Context(), bucketName, minio.MakeBucketOptions{}) // It may be there by now.
		return b.write("first", []byte("1")) == nil && b.write("second", []byte("2")) == nil
	})
}

func startWeed(t testing.TB, s3Port int) *Process {
	dir := filepath.Dir(TempFile(t, "empty", nil)) // A socket's path must be short.
	args := []string{
		"-logtostderr", "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=1024", "-volume.max=64", "-volume.minFreeSpace=0",
		"-filer.localSocket=" + filepath.Join(dir, "filer.sock"),
		"-s3", "-s3.iam=false", "-s3.port.iceberg=0", "-s3.localSocket=" + filepath.Join(dir, "s3.sock"), "-s3.port=" + strconv.Itoa(s3Port),
	}
	for _, part := range []string{"master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, reservePort(t).Port()))
	}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		port := reservePort(t).Port()
		args = append(args, fmt.Sprintf("-%s.port.grpc=%d", part, port))
		// No option moves this socket, and a killed server leaves it behind.
		t.Cleanup(func() { _ = os.Remove(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", part, port)) })
	}
	return spawn(t, dir, BucketEnv, "weed", args...)
}

// reservePort finds a port for a program that cannot pick its own. A socket that is bound and
// does not listen keeps the kernel from handing the port out again, and lets the program have it.
func reservePort(t testing.TB) netip.AddrPort {
	loopback := [4]byte{127, 0, 0, 1}
	fd := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
	t.Cleanup(func() { check(unix.Close(fd)) })
	check(unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1))
	check(unix.Bind(fd, &unix.SockaddrInet4{Addr: loopback}))
	return netip.AddrPortFrom(netip.AddrFrom4(loopback), uint16(must(unix.Getsockname(fd)).(*unix.SockaddrInet4).Port))
}

// URL gives the value of shared_store for a prefix.
func (b *Bucket) URL(prefix string) string {
	return "s3://" + bucketName + "/" + prefix + "?endpoint=" + b.Endpoint
}

// Objects returns the content of each object under a prefix, by its whole name.
func (b *Bucket) Objects(prefix string) map[string][]byte {
	ctx, objects := context.Background(), map[string][]byte{}
	for info := range b.client.ListObjectsIter(ctx, bucketName, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		check(info.Err)
		object := must(b.client.GetObject(ctx, bucketName, info.Key, minio.GetObjectOptions{}))
		objects[info.Key] = must(io.ReadAll(object))
		check(object.Close())
	}
	return objects
}

// Write stores an object behind the daemons' backs.
func (b *Bucket) Write(name string, data []byte) { check(b.write(name, data)) }

func (b *Bucket) write(name string, data []byte) error {
	_, err := b.client.PutObject(context.Background(), bucketName, name, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
	return err
}

// Hang stops the server until resume is called. Connections are still accepted, and get no answer.
func (b *Bucket) Hang(t testing.TB) (resume func()) {
	check(b.process.cmd.Process.Signal(syscall.SIGSTOP))
	Eventually(t, "the server has stopped", func() bool {
		return unix.Waitid(unix.P_PID, b.process.cmd.Process.Pid, new(unix.Siginfo), unix.WSTOPPED, nil) == nil
	})
	return func() { check(b.process.cmd.Process.Signal(syscall.SIGCONT)) }
}

// Kill ends the server, so that connections are refused.
func (b *Bucket) Kill() { b.process.Signal(syscall.SIGKILL) }
