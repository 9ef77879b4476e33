package process

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// maxFileSize stops a program that floods a file before it fills the disk. It
// is well above outcome.MaxOutput because a compiler's scratch files count too.
const maxFileSize = 256 << 20

func confine(pid int) {
	// The program may have ended already.
	_ = unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: maxFileSize, Max: maxFileSize}, nil)
	// When memory runs out, the program is to be killed and not the harness.
	_ = os.WriteFile("/proc/"+strconv.Itoa(pid)+"/oom_score_adj", []byte("1000"), 0)
}
