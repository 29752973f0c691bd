package tail

import (
	"bytes"
	"encoding/binary"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// kernelWatcher calls inotify itself, as fsnotify always asks to be woken for each write as well.
type kernelWatcher struct {
	descriptor int
	events     *os.File
}

func newKernelWatcher(n *notifier) (*kernelWatcher, error) {
	descriptor, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	k := &kernelWatcher{descriptor: descriptor, events: os.NewFile(uintptr(descriptor), "inotify")}
	go k.deliver(n)
	return k, nil
}

func (k *kernelWatcher) add(folder string) (int, error) {
	return unix.InotifyAddWatch(k.descriptor, folder, unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE|unix.IN_ONLYDIR)
}

func (k *kernelWatcher) remove(id int) {
	_, _ = unix.InotifyRmWatch(k.descriptor, uint32(id)) // It may have ended with its folder.
}

func (k *kernelWatcher) close() { _ = k.events.Close() }

func (k *kernelWatcher) deliver(n *notifier) {
	buffer := make([]byte, 16<<10)
	for {
		length, err := k.events.Read(buffer)
		if err != nil {
			return
		}
		var header unix.InotifyEvent
		for rest := buffer[:length]; len(rest) > 0; rest = rest[header.Len:] {
			used, err := binary.Decode(rest, binary.NativeEndian, &header)
			if err != nil {
				break
			}
			rest = rest[used:]
			n.record(event{
				id: int(header.Wd), name: string(bytes.TrimRight(rest[:header.Len], "\x00")),
				ended: header.Mask&unix.IN_IGNORED != 0, overflowed: header.Mask&unix.IN_Q_OVERFLOW != 0,
			})
		}
	}
}

// pathOf asks the kernel which file was opened. It returns "" if that cannot be told, which no confinement allows.
func pathOf(handle *os.File) string {
	path, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(handle.Fd())))
	return strings.TrimSuffix(path, " (deleted)")
}
