package localpg

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// clusterFlag is the postmaster's last argument. Postgres repeats its value in each backend's title.
const clusterFlag = "--cluster_name="

// processes are those of one cluster. They are found by the cluster's unique name and never by
// postmaster.pid, whose number may by now belong to a stranger.
type processes struct {
	postmasters []int // one, and any backend too young to have its title
	backends    []int
}

func findProcesses(cluster string) processes {
	var found processes
	for pid, line := range commandLines() {
		switch {
		case strings.HasPrefix(line, "postgres: "+cluster+": "):
			found.backends = append(found.backends, pid)
		case strings.HasSuffix(line, " "+clusterFlag+cluster) && strings.Contains(line, "postgres -D "):
			found.postmasters = append(found.postmasters, pid)
		}
	}
	return found
}

// killOrphans ends backends that outlive their postmaster. One that is deep in a query
// does not notice the death, and keeps a new server from starting.
func (p processes) killOrphans() {
	if len(p.postmasters) == 0 {
		send(syscall.SIGKILL, p.backends)
	}
}

func send(signal syscall.Signal, pids []int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // it may have ended already; callers wait for aliveLock
	}
}

func commandLines() map[int]string {
	if runtime.GOOS == "linux" {
		return commandLinesFromProc() // containers often lack ps
	}
	return commandLinesFromPS()
}

func commandLinesFromProc() map[int]string {
	lines := map[int]string{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			line, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
			lines[pid] = strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))
		}
	}
	return lines
}

func commandLinesFromPS() map[int]string {
	lines := map[int]string{}
	output, _ := exec.Command("/bin/ps", "axww", "-o", "pid=", "-o", "command=").Output()
	for row := range strings.Lines(string(output)) {
		number, line, _ := strings.Cut(strings.TrimSpace(row), " ")
		if pid, err := strconv.Atoi(number); err == nil {
			lines[pid] = strings.TrimSpace(line)
		}
	}
	return lines
}
