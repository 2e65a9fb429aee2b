package world

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// The keyrings at the site. Both know the key of the world's [Archive].
const (
	DebianKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
	UbuntuKeyring = "/usr/share/keyrings/ubuntu-archive-keyring.gpg"
)

const authorities = "/etc/ssl/certs/ca-certificates.crt"

// disguise changes the machine's files, as this mount namespace sees them, to those of a site in the world.
func (w *World) disguise(dir string, p *plan, id identity) error {
	if err := errors.Join(w.trustArchive(), cover(dir, authorities, string(id.pem()))); err != nil {
		return err
	}
	if p.World == nil {
		return listNames(dir, p)
	}
	return errors.Join(
		cover(dir, "/etc/hosts", "127.0.0.1 localhost\n"),
		cover(dir, "/etc/resolv.conf", "nameserver "+p.resolverAddr().String()+"\n"),
		replaceFolder("/sys", hardware(w.options.EC2)),
	)
}

// listNames makes the mirrors' names resolve at once, and any other fail at once.
func listNames(dir string, p *plan) error {
	self, err := os.Hostname()
	if err != nil {
		return err
	}
	var hosts strings.Builder
	hosts.WriteString("127.0.0.1 localhost " + self + "\n")
	for _, h := range p.hosts[:len(p.Mirrors)] {
		hosts.WriteString(h.addrs[0].String() + " " + h.Host + "\n")
	}
	return errors.Join(cover(dir, "/etc/hosts", hosts.String()), cover(dir, "/etc/resolv.conf", "nameserver 127.0.0.1\n"))
}

func (w *World) trustArchive() error {
	debian, debianErr := os.ReadFile(DebianKeyring)
	ours, ourErr := os.ReadFile(w.key.Keyring)
	if err := errors.Join(debianErr, ourErr); err != nil {
		return err
	}
	return replaceFolder(filepath.Dir(DebianKeyring), map[string][]byte{DebianKeyring: slices.Concat(debian, ours), UbuntuKeyring: ours})
}

// hardware is faked off EC2 too, as the machine that runs the lab may be on it.
func hardware(ec2 bool) map[string][]byte {
	vendor := []byte("Example Computers\n")
	if ec2 {
		vendor = []byte("Amazon EC2\n")
	}
	return map[string][]byte{"/sys/class/dmi/id/sys_vendor": vendor, "/sys/devices/virtual/dmi/id/sys_vendor": vendor}
}

// cover hides a file behind a new one in dir.
func cover(dir, target, text string) error {
	path := filepath.Join(dir, target)
	if err := writeFile(path, []byte(text)); err != nil {
		return err
	}
	if err := unix.Mount(path, target, "", unix.MS_BIND, ""); err != nil {
		return fmt.Errorf("mount over %s: %w", target, err)
	}
	return nil
}

// replaceFolder hides a folder behind one that has only these files.
func replaceFolder(target string, files map[string][]byte) error {
	if err := unix.Mount("tmpfs", target, "tmpfs", 0, "mode=755"); err != nil {
		return fmt.Errorf("mount over %s: %w", target, err)
	}
	return writeFiles("/", files)
}
