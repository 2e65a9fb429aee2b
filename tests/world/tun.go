package world

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"aptriever/tests/benchmark/scenario"
)

// vnetHeader is the size of the virtio header before each packet, which describes its offload.
const vnetHeader = 10

// canOffload is false for a link that is ever slow or lossy, as an offloaded packet is queued and lost as a whole.
func canOffload(link scenario.Link) bool {
	coarse := func(q scenario.Quality) bool { return q.Mbit > 50 && q.Loss == 0 }
	return coarse(link.Quality) && !slices.ContainsFunc(link.Changes, func(c scenario.Change) bool { return !coarse(c.Quality) })
}

// openTun creates a network interface whose packets this process carries. With offload
// the kernel hands over up to 64 KiB at a time, without which two cores cannot carry a gigabit.
func openTun(name string, offload bool) (*os.File, error) {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("open /dev/net/tun: %w", err)
	}
	if err := configureTun(fd, name, offload); err != nil {
		_ = unix.Close(fd)
		return nil, fmt.Errorf("create interface %s: %w", name, err)
	}
	// Only now can the descriptor be polled, so only now may the runtime have it.
	return os.NewFile(uintptr(fd), name), nil
}

func configureTun(fd int, name string, offload bool) error {
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI | unix.IFF_VNET_HDR)
	if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil || !offload {
		return err
	}
	return unix.IoctlSetInt(fd, unix.TUNSETOFFLOAD, unix.TUN_F_CSUM|unix.TUN_F_TSO4|unix.TUN_F_TSO6)
}
