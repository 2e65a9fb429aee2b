// Package owner lets root work in a service's folders as the service's user, who can then use and delete what it leaves.
package owner

import (
	"cmp"
	"fmt"
	"os"
	"syscall"
)

// Become makes the process act as the owner of the first folder that is not root's. It does nothing for other users.
func Become(folders ...string) error {
	for _, folder := range folders {
		var stat syscall.Stat_t
		if os.Geteuid() != 0 || syscall.Stat(folder, &stat) != nil || stat.Uid == 0 {
			continue
		}
		// The real user stays root, for AsCaller.
		if err := cmp.Or(syscall.Setgroups(nil), syscall.Setegid(int(stat.Gid)), syscall.Seteuid(int(stat.Uid))); err != nil {
			return fmt.Errorf("acting as the owner of %s: %w", folder, err)
		}
	}
	return nil
}
